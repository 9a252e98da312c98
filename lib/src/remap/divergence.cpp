// The projection of a face field onto those without divergence. Its Poisson equation is solved by
// conjugate gradients with exact sums, and with no preconditioner but the diagonal: multigrid would
// take fewer iterations, but its result depends on how the ranks share the mesh.

#include <fmt/format.h>

#include "grid/block_mesh.hpp"
#include "lodestone/exact_sum.hpp"
#include "lodestone/flux_correction.hpp"
#include "lodestone/start_file.hpp"

namespace lodestone::detail {
namespace {

// Divergences are given relative to the largest field over a cell's least width.
constexpr double round_off_divergence = 4e-15;
constexpr double largest_divergence_left = 1e-11;

using OneTerm = ExactSum<1>::Terms;

KOKKOS_INLINE_FUNCTION double net_outflow(const Metric& metric, const Fields& values, int first,
                                          Index at) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double own = values(first + axis, at);
    const double upper = metric.area(axis, at + along(axis));
    sum += upper * (values(first + axis, at + along(axis)) - own) +
           (upper - metric.area(axis, at)) * own;
  }
  return sum;
}

/// NaN if any value is not finite.
double relative_divergence(const Domain& domain, const Fields& values, int first) {
  const Metric metric = domain.metric();
  const std::array<double, 3> own = reduce(
      "lodestone::projection::divergence", domain.block().interior(), std::array<double, 3>{},
      KOKKOS_LAMBDA(Index at) {
        double field = 0;
        double per_length = 0;
        for (int axis = 0; axis < 3; ++axis) {
          field += simd::abs(values(first + axis, at));
          per_length = simd::max(per_length, metric.per_length(axis, at));
        }
        const double outflow = simd::abs(net_outflow(metric, values, first, at));
        return std::array<double, 3>{outflow / (metric.volume(at) * per_length), field,
                                     outflow * 0 == 0 ? 0.0 : 1.0};
      },
      EachLarger{});
  std::array<double, 3> all = own;
  domain.communicator().reduce(all, Reduction::max);
  return all[2] > 0 ? std::nan("") : (all[0] > 0 ? all[0] / all[1] : 0);
}

/// Ghosts over a coarser block take that block's own values, which keeps the matrix symmetric.
void copy_parents(const LevelCrossing& crossing, Index active, const Fields& x) {
  const Fields coarse = crossing.coarse;
  crossing.parents.for_each(
      "lodestone::projection::ghosts", KOKKOS_LAMBDA(Index parent) {
        const Index children = active + Index{1, 1, 1};
        for (int n = 0; n < children.x * children.y * children.z; ++n) {
          x(0, 2 * parent + unflatten(n, children)) = coarse(0, parent);
        }
      });
}

KOKKOS_INLINE_FUNCTION double gradient_on_face(const Metric& metric, const Fields& x, int axis,
                                               Index at) {
  return metric.per_length(axis, at, face(axis)) * (x(0, at) - x(0, at - along(axis)));
}

void set_conductances(const Domain& domain, const Fields& conductances) {
  const Metric metric = domain.metric();
  for (int axis = 0; axis < 3; ++axis) {
    for_each(
        "lodestone::projection::conductances", domain.block().interior(face(axis)),
        KOKKOS_LAMBDA(Index at) {
          conductances(axis, at) = metric.area(axis, at) * metric.per_length(axis, at, face(axis));
        });
  }
}

/// Collective. Returns whether any face on a wall still conducts.
bool close_walls(const Domain& domain, const Fields& values, int first,
                 const Fields& conductances) {
  double largest = 0;
  for (const Wall& wall : domain.walls()) {
    const int axis = wall.axis;
    const bool reflecting = wall.reflecting;
    const Range all = domain.block().interior(face(axis));
    const Range faces = all.intersection(all.with(axis, wall.face, wall.face + 1));
    const double own = max_over(
        "lodestone::projection::walls", faces.in_blocks_of(wall.ghosts), KOKKOS_LAMBDA(Index at) {
          return conductances(axis, at) *= reflecting && values(first + axis, at) == 0 ? 0 : 1;
        });
    largest = std::max(largest, own);
  }
  return domain.communicator().reduce(largest, Reduction::max) > 0;
}

void set_inverse_diagonal(const Fields& conductances, const Fields& inverse) {
  for_each(
      "lodestone::projection::diagonal", inverse.range(), KOKKOS_LAMBDA(Index at) {
        double sum = 0;
        for (int axis = 0; axis < 3; ++axis) {
          sum += conductances(axis, at) + conductances(axis, at + along(axis));
        }
        inverse(0, at) = 1 / sum;
      });
}

}  // namespace

/// Minus the Laplacian times each cell's volume, with zero in the ghosts beyond walls. Faces
/// without area conduct nothing, and nor do those of a reflecting wall that the field does not
/// cross.
class PoissonMatrix {
 public:
  /// For the field whose faces begin at `first` of `values`.
  PoissonMatrix(Domain& domain, const Fields& values, int first)
      : domain_(&domain),
        correction_(domain, 1),
        conductances_(domain.make_fields("lodestone::projection::conductances", 3)),
        inverse_diagonal_("lodestone::projection::diagonal", 1, domain.block().interior()) {
    set_conductances(domain, conductances_);
    leaks_ = close_walls(domain, values, first, conductances_);
    set_inverse_diagonal(conductances_, inverse_diagonal_);
  }

  const Fields& conductances() const { return conductances_; }
  const Fields& inverse_diagonal() const { return inverse_diagonal_; }
  /// Whether any wall conducts. If none does, the matrix is singular.
  bool leaks() const { return leaks_; }

  void fill_ghosts(const Fields& x) const {
    if (domain_->finest_level() == 0) {
      domain_->exchange_ghosts(x);
      return;
    }
    BlockMesh& blocks = domain_->blocks();
    blocks.fill_ghosts(x, false, domain_->metric(), [&](const LevelCrossing& crossing) {
      copy_parents(crossing, blocks.tree().active(), x);
    });
  }

  void multiply(const Fields& x, const Fields& product) const {
    fill_ghosts(x);
    const Fields conductances = conductances_;
    for_each(
        "lodestone::projection::product", product.range(), KOKKOS_LAMBDA(Index at) {
          const std::int64_t offset = x.offset(at);
          const double* value = x.data(0) + offset;
          double sum = 0;
          LODESTONE_UNROLL
          for (int axis = 0; axis < 3; ++axis) {
            const double* faces = conductances.data(axis) + offset;
            const std::int64_t step = x.stride(axis);
            sum += faces[0] * (value[0] - value[-step]) + faces[step] * (value[0] - value[step]);
          }
          product(0, at) = sum;
        });
    if (correction_) {
      take_fine_gradients(x, product);
    }
  }

  /// Where levels meet, a coarse face takes the mean gradient of the fine ones.
  void take_fine_gradients(const Fields& x, const Fields& product) const {
    const Metric metric = domain_->metric();
    const Surfaces gradients = correction_.fluxes();
    const Range cells = product.range();
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2 && domain_->block().active(axis); ++side) {
        const int end = side * cells.end[axis];
        for_each(
            "lodestone::projection::surfaces", cells.with(axis, end, end + 1),
            KOKKOS_LAMBDA(Index at) {
              gradients(axis, 0, at) = gradient_on_face(metric, x, axis, at);
            });
      }
    }
    const Surfaces changes = correction_.match_fluxes(1);
    correction_.beside_finer().for_each(
        "lodestone::projection::levels", KOKKOS_LAMBDA(Index at) {
          for (int axis = 0; axis < 3 && cells.contains(at); ++axis) {
            const Index above = at + along(axis);
            product(0, at) -= metric.area(axis, above) * changes.or_zero(axis, 0, above) -
                              metric.area(axis, at) * changes.or_zero(axis, 0, at);
          }
        });
  }

 private:
  Domain* domain_;
  FluxCorrection correction_;
  Fields conductances_;
  Fields inverse_diagonal_;
  bool leaks_ = false;
};

namespace {

/// Sets `outflow` to each cell's net flux. Unless a wall `leaks`, those add up to round-off, which
/// no gradient can cancel, and which is therefore spread by volume and left out.
void find_outflow(const Domain& domain, const Fields& values, int first, bool leaks,
                  const Fields& outflow) {
  const Metric metric = domain.metric();
  const double total = ExactSum<1>()(
      "lodestone::projection::outflow", domain, KOKKOS_LAMBDA(Index at) {
        return OneTerm{outflow(0, at) = net_outflow(metric, values, first, at)};
      })[0];
  if (leaks) {
    return;
  }
  const double volume = ExactSum<1>()(
      "lodestone::projection::volume", domain,
      KOKKOS_LAMBDA(Index at) { return OneTerm{metric.volume(at)}; })[0];
  for_each(
      "lodestone::projection::mean", outflow.range(),
      KOKKOS_LAMBDA(Index at) { outflow(0, at) -= total / volume * metric.volume(at); });
}

/// The solution for the right side in `residual`, which is overwritten as it falls by `reduction`.
Fields solve_poisson(const Domain& domain, const PoissonMatrix& matrix, const Fields& residual,
                     double reduction) {
  const Range cells = domain.block().interior();
  const Fields solution = domain.make_fields("lodestone::projection::solution", 1);
  const Fields direction = domain.make_fields("lodestone::projection::direction", 1);
  const Fields image("lodestone::projection::image", 1, cells);
  const Fields inverse = matrix.inverse_diagonal();
  const Index across = domain.mesh(domain.finest_level()).cells;
  const std::int64_t most_iterations = 1000 + 100 * (std::int64_t{across.x} + across.y + across.z);
  ExactSum<1> norm;
  ExactSum<1> curvature;
  double first = 0;
  double before = 0;
  for (std::int64_t iteration = 0; iteration < most_iterations; ++iteration) {
    const double now = norm(
        "lodestone::projection::norm", domain, KOKKOS_LAMBDA(Index at) {
          return OneTerm{residual(0, at) * inverse(0, at) * residual(0, at)};
        })[0];
    first = iteration == 0 ? now : first;
    if (!(now > reduction * reduction * first)) {
      break;
    }
    const double kept = iteration == 0 ? 0 : now / before;
    before = now;
    for_each(
        "lodestone::projection::direction", cells, KOKKOS_LAMBDA(Index at) {
          direction(0, at) = inverse(0, at) * residual(0, at) + kept * direction(0, at);
        });
    matrix.multiply(direction, image);
    const double step =
        now / curvature(
                  "lodestone::projection::curvature", domain,
                  KOKKOS_LAMBDA(Index at) { return OneTerm{direction(0, at) * image(0, at)}; })[0];
    for_each(
        "lodestone::projection::descend", cells, KOKKOS_LAMBDA(Index at) {
          solution(0, at) += step * direction(0, at);
          residual(0, at) -= step * image(0, at);
        });
  }
  matrix.fill_ghosts(solution);
  return solution;
}

void add_gradient(const Domain& domain, const Fields& conductances, const Fields& potential,
                  const Fields& values, int first) {
  const Metric metric = domain.metric();
  for (int axis = 0; axis < 3; ++axis) {
    for_each(
        "lodestone::projection::gradient", domain.block().interior(face(axis)),
        KOKKOS_LAMBDA(Index at) {
          if (conductances(axis, at) > 0) {
            values(first + axis, at) += gradient_on_face(metric, potential, axis, at);
          }
        });
  }
}

}  // namespace
}  // namespace lodestone::detail

void lodestone::remove_divergence(Domain& domain, const Fields& values, int first) {
  using namespace detail;
  domain.fill_ghosts(values);
  double divergence = relative_divergence(domain, values, first);
  if (!(divergence > round_off_divergence)) {
    return;  // The caller's own checks name a value that is not finite.
  }
  const PoissonMatrix matrix(domain, values, first);
  const Fields outflow("lodestone::projection::outflow", 1, domain.block().interior());
  // A later pass removes what the round-off of the one before has left.
  for (int pass = 0; pass < 4 && divergence > round_off_divergence; ++pass) {
    find_outflow(domain, values, first, matrix.leaks(), outflow);
    const double reduction = std::max(1e-10, 0.05 * round_off_divergence / divergence);
    add_gradient(domain, matrix.conductances(), solve_poisson(domain, matrix, outflow, reduction),
                 values, first);
    domain.fill_ghosts(values);
    divergence = relative_divergence(domain, values, first);
  }
  if (!(divergence < largest_divergence_left)) {
    throw InputError(fmt::format(
        "the divergence of the initial field could not be brought below {:.1e} of the field over "
        "a cell's width; stretch the mesh less, or start from a checkpoint",
        divergence));
  }
}
