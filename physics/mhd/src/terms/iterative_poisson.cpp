#include "terms/iterative_poisson.hpp"

#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "terms/multipoles.hpp"

namespace lodestone::mhd::detail {
namespace {

KOKKOS_FUNCTION double conductance(const Metric& metric, int axis, Index at) {
  return metric.area(axis, at) * metric.per_length(axis, at, face(axis));
}

linear::Method method_for(bool on_tree) {
  return on_tree ? linear::Method::bicgstab : linear::Method::cg;
}

void copy_cells(const Range& cells, const Fields& from, const Fields& to) {
  for_each(
      "lodestone::mhd::copy_potential", cells,
      KOKKOS_LAMBDA(Index at) { to(0, at) = from(0, at); });
}

template <class Real>
void set_sources(const Domain& domain, const BasicFields<Real>& u, double strength,
                 const Fields& out) {
  const Metric metric = domain.metric();
  for_each(
      "lodestone::mhd::gravity_sources", out.range(), KOKKOS_LAMBDA(Index at) {
        out(0, at) = -strength * u(state::density, at) * metric.volume(at);
      });
}

/// Of values per volume or, if `integrated`, per cell. Returns the integral that it took away.
double remove_mean(const Domain& domain, const Fields& values, bool integrated) {
  const Metric metric = domain.metric();
  const Vec3 size = domain.mesh().upper - domain.mesh().lower;
  const double own = sum_over(
      "lodestone::mhd::mean", values.range(),
      KOKKOS_LAMBDA(Index at) { return values(0, at) * (integrated ? 1 : metric.volume(at)); });
  const double total = domain.communicator().reduce(own, Reduction::sum);
  const double mean = total / (size.x * size.y * size.z);
  for_each(
      "lodestone::mhd::mean", values.range(),
      KOKKOS_LAMBDA(Index at) { values(0, at) -= mean * (integrated ? metric.volume(at) : 1); });
  return total;
}

/// Takes the mean from the sources, and returns the norm of its round-off. A uniform gas leaves
/// only that, which no potential can match.
double keep_contrast(const Domain& domain, const Fields& sources) {
  const double total = remove_mean(domain, sources, true);
  remove_mean(domain, sources, true);  // the round-off of the first may dwarf a faint contrast
  return std::numeric_limits<double>::epsilon() * std::abs(total) / std::sqrt(domain.cell_count());
}

template <class Real>
Vec3 centre_of_mass(const Domain& domain, const BasicFields<Real>& u) {
  const Metric metric = domain.metric();
  const Triple<Vec3> sums = reduce(
      "lodestone::mhd::centre_of_mass", domain.block().interior(), Triple<Vec3>{},
      KOKKOS_LAMBDA(Index at) {
        const double mass = u(state::density, at) * metric.volume(at);
        return Triple<Vec3>{mass * metric.position(at), {mass, 0, 0}, {}};
      },
      Add{});
  std::array<double, 4> all{sums.x.x, sums.x.y, sums.x.z, sums.y.x};
  domain.communicator().reduce(all, Reduction::sum);
  const Mesh& mesh = domain.mesh();  // may be empty of dust
  return all[3] > 0 ? 1 / all[3] * Vec3{all[0], all[1], all[2]} : 0.5 * (mesh.lower + mesh.upper);
}

/// The block's cells that touch a wall.
Range cells_beside(const Wall& wall, const Range& cells) {
  const int last = wall.face - wall.side;
  return cells.intersection(cells.with(wall.axis, last, last + 1)).in_blocks_of(wall.ghosts);
}

/// Moves the potential beyond a wall to the right side.
void add_wall_sources(const Domain& domain, const Wall& wall, const Fields& potential,
                      const Fields& right_side) {
  const Metric metric = domain.metric();
  for_each(
      "lodestone::mhd::gravity_walls", cells_beside(wall, domain.block().interior()),
      KOKKOS_LAMBDA(Index at) {
        right_side(0, at) += potential(0, at + along(wall.axis, 2 * wall.side - 1)) *
                             conductance(metric, wall.axis, at + along(wall.axis, wall.side));
      });
}

/// Sets the potential in the ghosts beyond the walls, and moves it to the right side.
template <class Real>
void set_walls(const Domain& domain, const BasicFields<Real>& u, double constant,
               const Fields& potential, const Fields& right_side) {
  const Metric metric = domain.metric();
  const Range cells = domain.block().interior();
  const Vec3 centre = centre_of_mass(domain, u);
  Multipoles moments = reduce(
      "lodestone::mhd::multipoles", cells, Multipoles{},
      KOKKOS_LAMBDA(Index at) {
        return Multipoles::of(u(state::density, at) * metric.volume(at),
                              metric.position(at) - centre);
      },
      Add{});
  moments.add_up(domain.communicator());
  for (const Wall& wall : domain.walls()) {
    for_each(
        "lodestone::mhd::gravity_walls", cells_beside(wall, cells), KOKKOS_LAMBDA(Index at) {
          const Index ghost = at + along(wall.axis, 2 * wall.side - 1);
          potential(0, ghost) = -constant * moments.at(metric.position(ghost) - centre);
        });
    add_wall_sources(domain, wall, potential, right_side);
  }
}

}  // namespace

IterativePoisson::IterativePoisson(const Domain& domain, const SelfGravitySettings& settings)
    : settings_(&settings),
      krylov_(method_for(domain.has_tree()), domain.block().interior().size(),
              domain.communicator()),
      right_side_("lodestone::mhd::gravity_sources", domain.block().interior().size()),
      unknowns_("lodestone::mhd::gravity_unknowns", right_side_.size()),
      potential_(domain.make_fields("lodestone::mhd::potential", 1)) {
  if (domain.has_tree()) {
    tree_.emplace(domain);
  } else {
    multigrid_.emplace(domain).set_to_laplacian(domain);
  }
  if (domain.mesh().curved()) {
    harmonics_.emplace(domain, settings.multipoles);
  }
}

template <class Real>
void IterativePoisson::set_spherical_walls(const Domain& domain, const BasicFields<Real>& u,
                                           const Fields& sources) {
  harmonics_->expand(u);
  for (const Wall& wall : domain.walls()) {
    harmonics_->evaluate(
        cells_beside(wall, domain.block().interior()).shifted(along(wall.axis, 2 * wall.side - 1)),
        settings_->constant, potential_);
    add_wall_sources(domain, wall, potential_, sources);
  }
}

double IterativePoisson::bytes(const Block& block, bool on_tree, int levels) {
  return (on_tree ? linear::TreeLaplacian::bytes(block, levels) : linear::Multigrid::bytes(block)) +
         (linear::Krylov::work_vectors(method_for(on_tree)) + 3.0) * sizeof(double) *
             static_cast<double>(block.allocated().size());
}

template <class Real>
int IterativePoisson::solve(Domain& domain, const BasicFields<Real>& u) {
  const Fields sources = linear::as_fields(right_side_, domain.block());
  const Fields unknowns = linear::as_fields(unknowns_, domain.block());
  const bool periodic = settings_->kind == SelfGravityKind::periodic;
  set_sources(domain, u, 4 * std::numbers::pi * settings_->constant, sources);
  const double noise = periodic ? keep_contrast(domain, sources) : 0;
  if (harmonics_) {
    set_spherical_walls(domain, u, sources);
  } else if (!periodic) {
    set_walls(domain, u, settings_->constant, potential_, sources);
  }
  copy_cells(unknowns.range(), potential_, unknowns);
  const auto improve = [&](double relative, int most_iterations) {
    const linear::Stop stop{relative, noise, most_iterations};
    return krylov_.solve(tree_ ? tree_->product() : multigrid_->product(), right_side_, unknowns_,
                         stop, tree_ ? tree_->cycle() : multigrid_->cycle());
  };
  linear::Outcome outcome = improve(2 * settings_->tolerance, 0);
  if (!outcome.converged && std::isfinite(outcome.residual)) {
    outcome = improve(settings_->tolerance, 1000);
    if (!outcome.converged) {
      throw RunError(
          fmt::format("self-gravity has not converged in {} iterations; raise "
                      "gravity.tolerance, or stretch the mesh less",
                      outcome.iterations));
    }
    if (periodic) {
      remove_mean(domain, unknowns, false);
    }
    copy_cells(unknowns.range(), unknowns, potential_);
  }
  domain.exchange_ghosts(potential_);
  return outcome.iterations;
}

template int IterativePoisson::solve(Domain&, const BasicFields<float>&);
template int IterativePoisson::solve(Domain&, const Fields&);

}  // namespace lodestone::mhd::detail
