#include "particles/dust_gravity.hpp"

#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* dust_gravity_label = "lodestone::mhd::dust_gravity";

void add_field(const simd::Lattice& lattice, Values from, Values to) {
  for_each_site(
      dust_gravity_label, lattice, lattice.places(),
      KOKKOS_LAMBDA(const Site& site) { site.add(to, 0, site(from, 0)); });
}

template <class Real>
struct PullBoth {
  MeshGeometry geometry;
  Stage<Real> in_place;
  Values gas_potential;
  Values dust_potential;
  Values pull;

  /// The mean of the slopes on the cell's two faces, as the gas's own gravity takes it.
  LODESTONE_INLINE Triple<Pack> fall(const Site& site, Values potential) const {
    Triple<Pack> result;
    each_axis([&](auto axis) {
      const std::int64_t step = geometry.lattice.step(axis);
      const FaceValues<Pack> areas = geometry.areas_per_volume<Pack>(axis, site.at());
      result[axis] = 0.5 * (areas.lower * (site(potential, 0, -step) - site(potential, 0)) +
                            areas.upper * (site(potential, 0) - site(potential, 0, step)));
    });
    return result;
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Triple<Pack> of_dust = fall(site, dust_potential);
    const Triple<Pack> of_both = of_dust + fall(site, gas_potential);
    each_axis([&](auto axis) { site.set(pull, axis, of_both[axis]); });
    const Triple<Pack> force = site(in_place.out, state::density) * of_dust;
    in_place.add_force(site, force,
                       dot(of_dust, site.vector(in_place.out, state::momentum)) +
                           0.5 * in_place.dt * dot(of_dust, force));
  }
};

/// A wall's ghosts copy the cells inside.
void extend_to_walls(const Domain& domain, const Fields& pull) {
  const Metric metric = domain.metric();
  const Range near = simd::Lattice(domain.block()).places(Place::cell, {1, 1, 1});
  for (const Wall& wall : domain.walls()) {
    for_each(
        dust_gravity_label, wall.ghosts.intersection(near), KOKKOS_LAMBDA(Index at) {
          for (int axis = 0; axis < 3; ++axis) {
            pull(axis, at) = pull(axis, inside_walls(metric, at));
          }
        });
  }
}

}  // namespace

DustGravity::DustGravity(Workspace& work)
    : work_(&work),
      poisson_(work),
      density_(work.domain.make_fields(dust_gravity_label, 1)),
      pull_(work.domain.make_fields(dust_gravity_label, 3)) {}

double DustGravity::bytes(const Settings& settings, const Block& block) {
  return Poisson::bytes(settings, block) + bytes_of_fields(4, block);
}

void DustGravity::clear() { set_to_zero(density_); }

void DustGravity::add_density(Values density) {
  add_field(work_->geometry.lattice, density, density_);
  has_sources_ = true;
}

double DustGravity::step_rate(const Settings& settings, double densest) {
  return std::sqrt(4 * std::numbers::pi * settings.self_gravity.constant * densest) / settings.cfl;
}

template <class Real>
Values DustGravity::solve(const ParticleStep<Real>& step, Values gas_potential) {
  if (poisson_.iterates()) {
    set_to_zero(poisson_.potential());  // so that a restart needs no earlier one
  }
  if (has_sources_) {
    poisson_.solve(density_, step.middle());
  }
  const simd::Lattice& lattice = work_->geometry.lattice;
  const Stage<Real> in_place = stage_in_place(work_->settings.layout, step.after, step.dt);
  for_each_site(
      dust_gravity_label, lattice, lattice.places(),
      PullBoth<Real>{work_->geometry, in_place, gas_potential, poisson_.potential(), pull_});
  work_->domain.exchange_ghosts(pull_);
  extend_to_walls(work_->domain, pull_);
  for (int axis = 0; axis < 3; ++axis) {
    work_->boundaries.shear().fill_first_ghosts(Fields(pull_.data(axis), 1, pull_.range()),
                                                step.middle());
  }
  return pull_;
}

template Values DustGravity::solve(const ParticleStep<float>&, Values);
template Values DustGravity::solve(const ParticleStep<double>&, Values);

}  // namespace lodestone::mhd::detail
