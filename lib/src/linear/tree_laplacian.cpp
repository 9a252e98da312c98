#include "lodestone/linear/tree_laplacian.hpp"

#include "grid/block_mesh.hpp"
#include "grid/metric_tables.hpp"
#include "lodestone/flux_correction.hpp"
#include "lodestone/linear/multigrid.hpp"
#include "lodestone/linear/stencil_matrix.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

/// Sets `to` to `kept` times itself, plus `from` times the cell's volume to this power: -1, 0 or 1.
void add_scaled(const Domain& domain, double kept, const Fields& from, int power,
                const Fields& to) {
  const Metric metric = domain.metric();
  for_each(
      "lodestone::laplacian::scale", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        const double factor =
            power == 0 ? 1 : (power > 0 ? metric.volume(at) : 1 / metric.volume(at));
        to(0, at) = (kept != 0 ? kept * to(0, at) : 0) + factor * from(0, at);
      });
}

void set_all_to_zero(const Fields& x) {
  for_each("lodestone::laplacian::zero", x.range(), KOKKOS_LAMBDA(Index at) { x(0, at) = 0; });
}

/// Gauss-Seidel in the cells of one colour of a chessboard.
void relax_colour(const Domain& domain, const Fields& x, const Fields& right_side, int colour) {
  const Metric metric = domain.metric();
  const Range cells = domain.block().interior();
  for_each(
      "lodestone::laplacian::relax", cells.with(0, 0, (cells.end.x + 1) / 2),
      KOKKOS_LAMBDA(Index pair) {
        const Index at = pair + along(0, pair.x + ((pair.y + pair.z + colour) & 1));
        double sum = right_side(0, cells.nearest(at));
        double diagonal = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const double lower =
              metric.per_length(axis, at) * metric.per_length(axis, at, face(axis));
          const double upper =
              metric.per_length(axis, at) * metric.per_length(axis, at + along(axis), face(axis));
          sum += lower * x(0, at - along(axis)) + upper * x(0, at + along(axis));
          diagonal += lower + upper;
        }
        if (at.x < cells.end.x) {
          x(0, at) = sum / diagonal;
        }
      });
}

/// Minus the Laplacian of `x`, with each block's own gradients on its faces.
void apply_stencil(const Domain& domain, const Fields& x, const Surfaces& fluxes,
                   const Fields& out) {
  const Metric metric = domain.metric();
  for_each(
      "lodestone::laplacian::product", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        double sum = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const auto flux = [&](Index cell) {
            const double value =
                metric.per_length(axis, cell, face(axis)) * (x(0, cell - along(axis)) - x(0, cell));
            fluxes.record(axis, 0, cell, value);
            return value;
          };
          sum += metric.per_length(axis, at) * (flux(at + along(axis)) - flux(at));
        }
        out(0, at) = sum;
      });
}

}  // namespace

/// The root level, gathered into one block on each rank, where the uniform multigrid takes over.
class RootLevel {
 public:
  explicit RootLevel(const Domain& blocks)
      : domain_(blocks.root_level()),
        multigrid_(*domain_),
        right_side_("lodestone::laplacian::root", domain_->block().interior().size()),
        x_("lodestone::laplacian::root", right_side_.size()),
        gather_(exchange_with(blocks, false)),
        scatter_(exchange_with(blocks, true)) {
    multigrid_.set_to_laplacian(*domain_);
  }

  /// `sources` are per cell, not per volume.
  void cycle(const Fields& sources, const Fields& x) {
    exchange_cells(gather_, sources, Fields(right_side_.data(), 1, own_box()));
    multigrid_.cycle()(right_side_, x_);
    exchange_cells(scatter_, Fields(x_.data(), 1, own_box()), x);
  }

 private:
  Range own_box() const { return domain_->block().interior().shifted(domain_->block().offset); }

  BlockExchange exchange_with(const Domain& domain, bool reversed) const {
    const BlockMesh& blocks = domain.blocks();
    return blocks.exchange_for(
        plan_uniform(blocks.tree(), 0, domain.communicator().gather(own_box()), blocks.here(),
                     reversed),
        domain.metric());
  }

  std::unique_ptr<Domain> domain_;
  linear::Multigrid multigrid_;
  linear::Vector right_side_;
  linear::Vector x_;
  BlockExchange gather_;
  BlockExchange scatter_;
};

/// One tree of the cycle. The next has its finest leaves merged.
class LaplacianLevel {
 public:
  explicit LaplacianLevel(std::unique_ptr<Domain> domain)
      : domain_(std::move(domain)),
        correction_(*domain_, 1),
        x_(domain_->make_fields("lodestone::laplacian::x", 1)),
        right_side_("lodestone::laplacian::right_side", 1, domain_->block().interior()),
        work_("lodestone::laplacian::work", 1, domain_->block().interior()) {
    BlockMesh& blocks = domain_->blocks();
    if (domain_->finest_level() == 0) {
      root_.emplace(*domain_);
      return;
    }
    coarser_ =
        std::make_unique<LaplacianLevel>(domain_->on_tree(blocks.tree().without_finest_level()));
    const Domain& coarse = *coarser_->domain_;
    down_.emplace(coarse.blocks().filler_from(blocks.tree(), domain_->metric()));
    up_.emplace(blocks.filler_from(coarse.blocks().tree(), coarse.metric()));
  }

  void product(const linear::Vector& in, const linear::Vector& out) {
    add_scaled(*domain_, 0, linear::as_fields(in, domain_->block()), 0, x_);
    multiply();
    add_scaled(*domain_, 0, work_, 1, linear::as_fields(out, domain_->block()));
  }

  void cycle(const linear::Vector& in, const linear::Vector& out) {
    add_scaled(*domain_, 0, linear::as_fields(in, domain_->block()), -1, right_side_);
    cycle();
    add_scaled(*domain_, 0, x_, 0, linear::as_fields(out, domain_->block()));
  }

 private:
  /// Sets `work_` to minus the Laplacian of `x_`.
  void multiply() {
    domain_->exchange_ghosts(x_);
    apply_stencil(*domain_, x_, correction_.fluxes(), work_);
    correction_.correct(work_, 0, 1, -1);
  }

  /// Sets `x_` from `right_side_`, which is per volume.
  void cycle() {
    if (root_) {
      add_scaled(*domain_, 0, right_side_, 1, work_);
      root_->cycle(work_, x_);
      return;
    }
    set_all_to_zero(x_);
    smooth();
    multiply();
    add_scaled(*domain_, -1, right_side_, 0, work_);
    Domain& coarse = *coarser_->domain_;
    coarse.blocks().fill(*down_, work_, coarser_->right_side_, false, coarse.metric());
    coarser_->cycle();
    coarse.exchange_ghosts(coarser_->x_);
    domain_->blocks().fill(*up_, coarser_->x_, work_, false, domain_->metric());
    add_scaled(*domain_, 1, work_, 0, x_);
    domain_->exchange_ghosts(x_);
    smooth();
  }

  /// Two sweeps, from filled ghosts.
  void smooth() {
    for (int half = 0; half < 4; ++half) {
      if (half == 2) {
        domain_->exchange_ghosts(x_);
      }
      relax_colour(*domain_, x_, right_side_, half % 2);
    }
  }

  std::unique_ptr<Domain> domain_;
  FluxCorrection correction_;
  Fields x_;
  Fields right_side_;
  Fields work_;
  std::unique_ptr<LaplacianLevel> coarser_;
  std::optional<BlockFiller> down_;
  std::optional<BlockFiller> up_;
  std::optional<RootLevel> root_;
};

}  // namespace lodestone::detail

namespace lodestone::linear {

TreeLaplacian::TreeLaplacian(const Domain& domain)
    : finest_(std::make_unique<detail::LaplacianLevel>(domain.on_tree(domain.blocks().tree()))) {}

TreeLaplacian::~TreeLaplacian() = default;

double TreeLaplacian::bytes(const Block& block, int levels) {
  // Each coarser tree keeps all leaves but the finest, so with as many on each level they are half
  // as large on average. A tree has three fields, and about one more in its buffers.
  const double each = 4 * sizeof(double) * static_cast<double>(block.allocated().size()) +
                      detail::MetricTables::bytes(block) +
                      2 * detail::BlockMesh::bytes(block, 0, false, 1);
  return (1.5 + 0.5 * levels) * each;
}

Operator TreeLaplacian::product() const {
  return [level = finest_.get()](const Vector& in, const Vector& out) { level->product(in, out); };
}

Operator TreeLaplacian::cycle() const {
  return [level = finest_.get()](const Vector& in, const Vector& out) { level->cycle(in, out); };
}

}  // namespace lodestone::linear
