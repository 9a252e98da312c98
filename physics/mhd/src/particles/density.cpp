#include "particles/density.hpp"

#include "particles/orbits.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* density_label = "lodestone::mhd::particle_density";

/// The mass, the momentum, and on a curved mesh the angular momentum as seen from a frame at rest.
struct Moments {
  using Values = std::array<double, 5>;

  ParticleView view;
  Drift frame;

  KOKKOS_FUNCTION Values operator()(int n) const {
    const double mass = view.value(particle_mass, n);
    const Vec3 v = view.velocity(n);
    const double arm = frame.arm(view.position(n));
    const double round = frame.geometry == Geometry::spherical ? v.z : v.y;
    return {mass, mass * v.x, mass * v.y, mass * v.z, mass * arm * (round + frame.rotation * arm)};
  }
};

struct EachAdded {
  constexpr Moments::Values operator()(Moments::Values a, const Moments::Values& b) const {
    for (std::size_t n = 0; n < a.size(); ++n) {
      a[n] += b[n];
    }
    return a;
  }
};

Moments::Values largest_moments(const Moments& moments, int count) {
  return reduce_particles(
      density_label, count, Moments::Values{},
      KOKKOS_LAMBDA(int n) {
        Moments::Values sizes = moments(n);
        for (double& size : sizes) {
          size = simd::abs(size);
        }
        return sizes;
      },
      EachLarger{});
}

/// Each moment is split into two parts whose sums are exact, so the order of the particles does not
/// count. `part` picks the coarse one or the rest.
Moments::Values sum_part(const Moments& moments, int count, const Moments::Values& bounds,
                         double total, int part) {
  std::array<ExactTerms, 5> coarse;
  std::array<ExactTerms, 5> fine;
  for (std::size_t n = 0; n < bounds.size(); ++n) {
    coarse.at(n) = ExactTerms(bounds.at(n) * total);
    fine.at(n) = ExactTerms(0x1p-46 * bounds.at(n) * total * total);
  }
  return reduce_particles(
      density_label, count, Moments::Values{},
      KOKKOS_LAMBDA(int particle) {
        Moments::Values terms = moments(particle);
        for (std::size_t n = 0; n < terms.size(); ++n) {
          terms[n] = part == 0 ? coarse[n](terms[n]) : fine[n](terms[n] - coarse[n](terms[n]));
        }
        return terms;
      },
      EachAdded{});
}

struct SpreadMass {
  ParticleView view;

  LODESTONE_INLINE void operator()(int n, const Deposit<1>::Sums& sums) const {
    const double mass = view.value(particle_mass, n);
    sums.add(Cloud(sums.grid.lattice(), sums.grid.locate(view.position(n))),
             [mass](int /*side*/) { return std::array{mass}; });
  }
};

/// Returns the largest mass.
double divide_by_volumes(const ParticleGrid& grid, Values masses) {
  const Metric metric = grid.metric();
  return max_over_sites(
      density_label, grid.lattice(), grid.lattice().places(), KOKKOS_LAMBDA(const Site& site) {
        const Pack mass = site(masses, 0);
        site.set(masses, 0, mass / metric.volume<Pack>(site.at()));
        return mass;
      });
}

}  // namespace

double deposit_density(const ParticleGrid& grid, const Domain& domain, const Particles& particles,
                       double bound, Slide slide, const Fields& out) {
  const Deposit<1> deposit(grid, out, {bound}, slide);
  deposit.collect(density_label, grid, particles, SpreadMass{particles.view()});
  deposit.finish(grid, domain);
  return domain.communicator().reduce(divide_by_volumes(grid, out), Reduction::max);
}

double find_mass_bound(const ParticleGrid& grid, const Domain& domain, const Particles& particles,
                       Slide slide, const Fields& scratch) {
  const Communicator& ranks = domain.communicator();
  const double heaviest = largest_moments({particles.view(), {}}, particles.size())[0];
  const double all =
      ranks.reduce(heaviest, Reduction::max) * ranks.reduce(particles.size(), Reduction::sum);
  return 2 * deposit_density(grid, domain, particles, all, slide, scratch);
}

std::vector<Diagnostic> measure_particles(const Settings& settings, const Domain& domain,
                                          const Particles& particles) {
  const Communicator& ranks = domain.communicator();
  const Moments moments{particles.view(), make_drift(settings, 0, 0)};
  Moments::Values bounds = largest_moments(moments, particles.size());
  ranks.reduce(bounds, Reduction::max);
  const double total = ranks.reduce(particles.size(), Reduction::sum);
  Moments::Values sums{};
  for (const int part : {0, 1}) {
    Moments::Values own = sum_part(moments, particles.size(), bounds, total, part);
    ranks.reduce(own, Reduction::sum);
    sums = EachAdded{}(sums, own);
  }
  constexpr std::array names{"_mass", "_momentum_x", "_momentum_y", "_momentum_z",
                             "_angular_momentum"};
  const std::size_t count = !particles.info().has_velocity ? 1 : (settings.mesh.curved() ? 5 : 4);
  std::vector<Diagnostic> columns;
  columns.reserve(count);
  for (std::size_t n = 0; n < count; ++n) {
    columns.push_back({particles.info().name + names.at(n), sums.at(n), Reduction::max});
  }
  return columns;
}

}  // namespace lodestone::mhd::detail
