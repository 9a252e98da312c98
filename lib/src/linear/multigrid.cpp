#include "lodestone/linear/multigrid.hpp"

#include <algorithm>

#include "grid/decomposition.hpp"
#include "linear/coarsening.hpp"
#include "lodestone/field_adder.hpp"
#include "lodestone/linear/stencil_matrix.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::detail {

/// One level's matrix, and the values that it acts on.
struct Network {
  Fields coefficients;
  Fields x;

  struct Row {
    double diagonal;
    double neighbours;  ///< their values times the conductances
  };

  LODESTONE_INLINE Row row(Index at) const {
    const std::int64_t offset = x.offset(at);
    const double* value = x.data(0) + offset;
    Row sums{coefficients.data(Multigrid::leak)[offset], 0};
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double* faces = coefficients.data(Multigrid::conductance + axis) + offset;
      const std::int64_t step = x.stride(axis);
      sums.diagonal += faces[0] + faces[step];
      sums.neighbours += faces[0] * value[-step] + faces[step] * value[step];
    }
    return sums;
  }

  LODESTONE_INLINE double product(Index at) const {
    const Row sums = row(at);
    return sums.diagonal * x(0, at) - sums.neighbours;
  }
};

namespace {

/// Gauss-Seidel on the cells of one colour of a chessboard.
void relax(const Network& network, const Fields& right_side, const Block& block, int colour) {
  const Index cells = block.cells;
  const int parity = colour + block.offset.x + block.offset.y + block.offset.z;
  for_each(
      "lodestone::multigrid::relax", block.interior().with(0, 0, (cells.x + 1) / 2),
      KOKKOS_LAMBDA(Index pair) {
        const Index at{2 * pair.x + ((pair.y + pair.z + parity) & 1), pair.y, pair.z};
        if (at.x < cells.x) {
          const Network::Row row = network.row(at);
          network.x(0, at) =
              row.diagonal > 0 ? (right_side(0, at) + row.neighbours) / row.diagonal : 0;
        }
      });
}

void restrict_residual(const Network& fine, const Fields& right_side, const Aggregates& aggregates,
                       const Fields& coarse) {
  for_each(
      "lodestone::multigrid::restrict", aggregates.own(), KOKKOS_LAMBDA(Index at) {
        coarse(0, at) = total_over(aggregates.children(at), [&](Index child) {
          return right_side(0, child) - fine.product(child);
        });
      });
}

void prolong(const Fields& coarse, const Aggregates& aggregates, const Fields& fine) {
  for_each(
      "lodestone::multigrid::prolong", {{}, aggregates.fine_cells},
      KOKKOS_LAMBDA(Index at) { fine(0, at) += coarse(0, aggregates.parent(at)); });
}

void copy_values(const Range& cells, const Fields& from, const Fields& to) {
  for_each(
      "lodestone::multigrid::copy", cells, KOKKOS_LAMBDA(Index at) { to(0, at) = from(0, at); });
}

void multiply(const Network& network, const Fields& out) {
  for_each(
      "lodestone::multigrid::product", out.range(),
      KOKKOS_LAMBDA(Index at) { out(0, at) = network.product(at); });
}

/// The axes with the finest cells: a point smoother does nothing along the others.
Triple<bool> axes_to_coarsen(const Mesh& mesh) {
  double finest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    finest = mesh.active(axis) ? std::min(finest, mesh.spacing(axis)) : finest;
  }
  const auto chosen = [&](int axis) {
    return mesh.active(axis) && mesh.spacing(axis) < 1.5 * finest;
  };
  return {chosen(0), chosen(1), chosen(2)};
}

}  // namespace

/// A level and, through `coarser_`, all below it, down to a single cell.
class MultigridLevel {
 public:
  MultigridLevel(std::unique_ptr<Domain> domain, const Widths& widths, int depth)
      : domain_(std::move(domain)),
        widths_(widths.on_device(block())),
        network_{domain_->make_fields("lodestone::multigrid::coefficients", 4),
                 domain_->make_fields("lodestone::multigrid::values", 1)},
        sweeps_(domain_->mesh().cell_count() > 1 ? (depth == 0 ? 2 : 4) : 1) {
    if (depth > 0) {
      right_side_ = Fields("lodestone::multigrid::right_side", 1, block().interior());
    }
    if (domain_->mesh().cell_count() > 1) {
      std::unique_ptr<Domain> next = coarser_domain();
      const Widths next_widths = widths.coarsened(*domain_, aggregates_, *next);
      coarser_ = std::make_unique<MultigridLevel>(std::move(next), next_widths, depth + 1);
    }
  }

  const Block& block() const { return domain_->block(); }
  const Network& network() const { return network_; }
  void share_values() const { domain_->exchange_ghosts(network_.x); }

  void update() const {
    if (!coarser_) {
      return;
    }
    const Mesh& mesh = domain_->mesh();
    const Mesh& next = coarser_->domain_->mesh();
    CoarsenCoefficients coarsen{aggregates_,
                                widths_,
                                coarser_->widths_,
                                network_.coefficients,
                                coarser_->network_.coefficients,
                                {},
                                {},
                                {},
                                Range{{}, mesh.cells}.shifted(Index{} - block().offset)};
    for (int axis = 0; axis < 3; ++axis) {
      coarsen.collapsed[axis] = !next.active(axis);
      coarsen.periodic[axis] = mesh.periodic(axis);
      coarsen.writes_top[axis] = aggregates_.own().end[axis] == coarser_->block().cells[axis];
    }
    fill_coarse(coarsen.coarse,
                [&] { for_each("lodestone::multigrid::coarsen", aggregates_.own(), coarsen); });
    coarser_->update();
  }

  /// A V-cycle from zero. The coarser levels take more sweeps, which keeps the convergence
  /// independent of their number although the transfers are only piecewise constant.
  void cycle(const Fields& right_side) const {
    set_to_zero(network_.x);
    smooth(right_side, 0);
    if (coarser_) {
      const Fields& residual = coarser_->right_side_;
      fill_coarse(residual,
                  [&] { restrict_residual(network_, right_side, aggregates_, residual); });
      coarser_->cycle(residual);
      prolong(coarser_->network_.x, aggregates_, network_.x);
      share_values();
      smooth(right_side, 1);
    }
  }

 private:
  /// Small levels are solved whole on every rank, which saves their messages.
  static constexpr double most_cells_to_replicate = 512;

  std::unique_ptr<Domain> coarser_domain() {
    const Decomposition& cuts = domain_->decomposition();
    Triple<bool> axes = axes_to_coarsen(cuts.mesh());
    bool too_thin = false;
    for (int axis = 0; axis < 3; ++axis) {
      too_thin = too_thin || (axes[axis] && cuts.thinnest(axis) < 2);
    }
    const Decomposition coarse = cuts.coarsened(too_thin ? Triple<bool>{} : axes);
    const Communicator& ranks = domain_->communicator();
    const Block own = coarse.block(ranks.rank());
    replicates_ =
        ranks.size() > 1 && (too_thin || coarse.mesh().cell_count() <= most_cells_to_replicate);
    aggregates_ = {block().cells, own.cells, replicates_ ? own.offset : Index{}};
    return std::unique_ptr<Domain>(
        replicates_
            ? new Domain(coarse.mesh(), {}, {}, Decomposition(coarse.mesh(), 1, 1, {1, 1, 1}),
                         domain_->device_pointers_)
            : new Domain(coarse.mesh(), ranks, {}, coarse, domain_->device_pointers_));
  }

  /// `fill` sets this rank's part of fields on the coarser level.
  template <class Fill>
  void fill_coarse(const Fields& fields, const Fill& fill) const {
    if (replicates_) {
      set_to_zero(fields);
    }
    fill();
    if (replicates_) {
      adder_.add_up(fields, fields.count(), domain_->communicator());
    }
  }

  void smooth(const Fields& right_side, int first_colour) const {
    for (int half = 0; half < 2 * sweeps_; ++half) {
      relax(network_, right_side, block(), (first_colour + half) % 2);
      share_values();
    }
  }

  std::unique_ptr<Domain> domain_;
  Widths::View widths_;
  Network network_;
  Fields right_side_;
  int sweeps_;
  Aggregates aggregates_{};
  bool replicates_ = false;
  mutable FieldAdder adder_;
  std::unique_ptr<MultigridLevel> coarser_;
};

namespace {

void set_conductances(const Domain& domain, int axis, const Fields& coefficients) {
  const Metric metric = domain.metric();
  for_each(
      "lodestone::multigrid::conductance", domain.block().interior(face(axis)),
      KOKKOS_LAMBDA(Index at) {
        coefficients(linear::Multigrid::conductance + axis, at) =
            metric.area(axis, at) * metric.per_length(axis, at, face(axis));
      });
}

}  // namespace
}  // namespace lodestone::detail

namespace lodestone::linear {

Multigrid::Multigrid(const Domain& domain)
    : finest_(std::make_unique<detail::MultigridLevel>(domain.twin({1, 1, 1}, {}),
                                                       detail::Widths(domain.mesh()), 0)) {}

Multigrid::~Multigrid() = default;

double Multigrid::bytes(const Block& block) {
  return 7 * sizeof(double) * static_cast<double>(block.allocated().size());
}

const Fields& Multigrid::coefficients() const { return finest_->network().coefficients; }

void Multigrid::update() { finest_->update(); }

void Multigrid::set_to_laplacian(const Domain& domain) {
  for (int axis = 0; axis < 3; ++axis) {
    detail::set_conductances(domain, axis, coefficients());
  }
  update();
}

Operator Multigrid::product() const {
  return [level = finest_.get()](const Vector& in, const Vector& out) {
    const Block& block = level->block();
    detail::copy_values(block.interior(), as_fields(in, block), level->network().x);
    level->share_values();
    detail::multiply(level->network(), as_fields(out, block));
  };
}

Operator Multigrid::cycle() const {
  return [level = finest_.get()](const Vector& in, const Vector& out) {
    const Block& block = level->block();
    level->cycle(as_fields(in, block));
    detail::copy_values(block.interior(), level->network().x, as_fields(out, block));
  };
}

}  // namespace lodestone::linear
