#include "lodestone/flux_correction.hpp"

#include "grid/block_mesh.hpp"

namespace lodestone {
namespace {

/// A masked store of a Pack may begin this far before a plane, or end so far after it.
constexpr std::int64_t surface_padding = 32;

// These are what a BlockExchange reads and writes.

struct FluxAccess {
  Surfaces fluxes;
  Surfaces changes;
  int fields;

  constexpr int count() const { return 3 * fields; }
  static constexpr Place place(int n) { return face(n % 3); }
  constexpr double read(int n, Index at) const { return fluxes(n % 3, n / 3, at); }
  constexpr void write(int n, Index at, double fine, bool /*to_coarse_copy*/) const {
    changes(n % 3, n / 3, at) = fine - read(n, at);
  }
};

/// The edges on the surfaces, or else all those in `stored`, which are then changed in place.
struct EdgeAccess {
  Surfaces edges;
  Surfaces changes;
  Fields stored;

  static constexpr int count() { return 3; }
  static constexpr Place place(int axis) { return edge(axis); }
  LODESTONE_INLINE double read(int axis, Index at) const {
    return edges ? edges.on_edge(axis, at) : stored(axis, at);
  }
  LODESTONE_INLINE void write(int axis, Index at, double fine, bool /*to_coarse_copy*/) const {
    if (edges) {
      changes.on_edge(axis, at) = fine - read(axis, at);
    } else {
      stored(axis, at) = fine;
    }
  }
};

template <class Real>
struct ApplyChanges {
  Surfaces changes;
  Metric metric;
  Range cells;
  BasicFields<Real> u;
  int first;
  int count;
  double span;

  KOKKOS_FUNCTION void operator()(Index at) const {
    for (int field = 0; field < count && cells.contains(at); ++field) {
      double loss = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const auto flow = [&](Index face) {
          return metric.area(axis, face) * changes.or_zero(axis, field, face);
        };
        loss += flow(at + along(axis)) - flow(at);
      }
      u(first + field, at) -= static_cast<Real>(span * loss / metric.volume(at));
    }
  }
};

}  // namespace

Surfaces::Surfaces(double* data, const Block& block) : data_(data), cells_(block.cells) {
  for (int axis = 0; axis < 3; ++axis) {
    active_[axis] = block.active(axis) ? 1 : 0;
  }
  for (int axis = 0; axis < 3; ++axis) {
    planes_[axis] =
        active_[axis] * static_cast<int>(Range{{}, cells_ + active_}.with(axis, 0, 1).size());
  }
  block_size_ = 2 * (std::int64_t{planes_.x} + planes_.y + planes_.z);
  field_size_ = block_size_ * block.count;
}

FluxCorrection::FluxCorrection(const Domain& domain, int fields, bool with_edges) {
  if (domain.finest_level() == 0) {
    return;
  }
  const detail::BlockMesh& blocks = domain.blocks();
  block_ = domain.block();
  metric_ = domain.metric();
  exchange_ = std::make_shared<detail::BlockExchange>(
      blocks.exchange_for(plan_level_faces(blocks.tree(), blocks.here()), metric_));
  beside_finer_ = BoxList(boxes_beside_finer(blocks.tree(), blocks.here()));
  const auto values = static_cast<std::size_t>(bytes(block_, fields, with_edges) / sizeof(double));
  storage_ = Kokkos::View<double*>("lodestone::flux_correction", values + 2 * surface_padding);
  double* next = storage_.data() + surface_padding;
  const auto take = [&](int count) {
    const Surfaces surfaces(count > 0 ? next : nullptr, block_);
    next += count * surfaces.field_size();
    return surfaces;
  };
  fluxes_ = take(fields);
  flux_changes_ = take(fields);
  edges_ = take(with_edges ? 2 : 0);
  edge_changes_ = take(with_edges ? 2 : 0);
}

double FluxCorrection::bytes(const Block& block, int fields, bool with_edges) {
  return 2.0 * sizeof(double) * (fields + (with_edges ? 2 : 0)) *
         static_cast<double>(Surfaces(nullptr, block).field_size());
}

const Surfaces& FluxCorrection::match_fluxes(int count) const {
  if (exchange_) {
    exchange_->run(FluxAccess{fluxes_, flux_changes_, count});
  }
  return flux_changes_;
}

const Surfaces& FluxCorrection::match_edges() const {
  if (exchange_) {
    exchange_->run(EdgeAccess{edges_, edge_changes_, {}});
  }
  return edge_changes_;
}

void FluxCorrection::match_edges(simd::Values edges) const {
  if (exchange_) {
    exchange_->run(EdgeAccess{{}, {}, Fields(edges.data(0), 3, block_.allocated())});
  }
}

template <class Real>
void FluxCorrection::correct(const BasicFields<Real>& u, int first, int count, double span) const {
  beside_finer_.for_each(
      "lodestone::correct_fluxes",
      ApplyChanges<Real>{match_fluxes(count), metric_, block_.interior(), u, first, count, span});
}

template void FluxCorrection::correct(const BasicFields<float>&, int, int, double) const;
template void FluxCorrection::correct(const Fields&, int, int, double) const;

}  // namespace lodestone
