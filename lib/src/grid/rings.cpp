#include "lodestone/rings.hpp"

#include "grid/block_mesh.hpp"
#include "run/named_fields.hpp"

namespace lodestone {
namespace detail {

/// An `Access` of a BlockExchange. Its boxes include the last faces, so all fields count as cells.
template <class Real>
struct RingAccess {
  BasicFields<Real> source;
  BasicFields<Real> target;

  KOKKOS_FUNCTION int count() const { return target.count(); }
  KOKKOS_FUNCTION static Place place(int /*field*/) { return Place::cell; }
  KOKKOS_FUNCTION double read(int field, Index at) const { return source(field, at); }
  KOKKOS_FUNCTION void write(int field, Index at, double value, bool /*to_coarse_copy*/) const {
    target(field, at) = static_cast<Real>(value);
  }
};

namespace {

Range widened_range(const Block& block, int axis, int depth) {
  return block.allocated().with(axis, -depth, block.cells[axis] + depth);
}

}  // namespace
}  // namespace detail

Rings::Rings(const Domain& domain, int axis) : domain_(&domain), axis_(axis) {}

bool Rings::are_whole(const Domain& domain, int axis) {
  if (!domain.has_tree()) {
    return true;
  }
  const detail::Tree& tree = domain.blocks().tree();
  return std::ranges::all_of(tree.leaves(), [&](const detail::Leaf& leaf) {
    return tree.find(leaf.level, leaf.at + along(axis)) >= 0;
  });
}

double Rings::bytes(const Block& block, int axis, int fields, int depth) {
  const bool whole = block.cells[axis] == block.mesh_cells[axis];
  return whole ? 0
               : sizeof(double) *
                     static_cast<double>(fields * detail::widened_range(block, axis, depth).size());
}

detail::BlockExchange& Rings::exchange_for(int depth) {
  std::shared_ptr<detail::BlockExchange>& exchange = exchanges_[depth];
  if (!exchange) {
    const Communicator& ranks = domain_->communicator();
    exchange = std::make_shared<detail::BlockExchange>(
        detail::plan_rings(domain_->all_blocks(), domain_->block().margin(1), axis_, depth,
                           ranks.rank()),
        detail::SourceBlocks{{}, {}, {}, true}, ranks, domain_->stages_through_host());
  }
  return *exchange;
}

template <class Real>
RingFields<Real> Rings::widen(const BasicFields<Real>& fields, int count, int depth) {
  const Block& block = domain_->block();
  if (domain_->finest_level() == 0 && block.cells[axis_] == block.mesh_cells[axis_]) {
    return {fields, axis_, block.cells[axis_]};
  }
  // A few depths serve a whole run, and each keeps its plan.
  const auto rounded = static_cast<int>(4 * divide_up(depth, 4));
  const Range range = detail::widened_range(block, axis_, rounded);
  const BasicFields<Real> wide(
      reinterpret_cast<Real*>(detail::borrow(memory_, count, range).data(0)), count, range);
  exchange_for(rounded).run(detail::RingAccess<Real>{fields, wide});
  return {wide, axis_, 0};
}

template RingFields<float> Rings::widen(const BasicFields<float>&, int, int);
template RingFields<double> Rings::widen(const Fields&, int, int);

}  // namespace lodestone
