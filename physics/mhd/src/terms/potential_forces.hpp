#pragma once

// The pull of a potential. It works on the mass that crosses each face, so the total with the
// potential energy is conserved.

#include "scheme/time_step.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The weight of a cell's gas over one of its faces, when nothing is known of its balance.
struct PlainWeight {
  LODESTONE_INLINE FaceValues<Pack> operator()(const Site& /*site*/, int /*axis*/, Pack density,
                                               FaceValues<Pack> rises) const {
    return {density * rises.lower, density * rises.upper};
  }
};

/// What a cell loses to a potential along one axis, per volume and time.
struct PotentialLoss {
  Pack momentum;
  Pack energy;

  /// The potential `rises` across the cell's two faces, and `weight` is the fall of pressure there
  /// that would bear the gas.
  LODESTONE_INLINE PotentialLoss(const MeshGeometry& geometry, int axis, Index at,
                                 FaceValues<Pack> rises, FaceValues<Pack> weight,
                                 FaceValues<Pack> mass_fluxes) {
    const FaceValues<Pack> areas = geometry.areas_per_volume<Pack>(axis, at);
    momentum = 0.5 * (areas.lower * weight.lower + areas.upper * weight.upper);
    energy = 0.5 * (areas.lower * mass_fluxes.lower * rises.lower +
                    areas.upper * mass_fluxes.upper * rises.upper);
    if (geometry.orbit && axis == geometry.orbit.azimuth()) {  // which the mass flux leaves out
      energy += geometry.orbit.in_cell<Pack>(at) * momentum;
    }
  }
};

/// `rises(site, axis)` gives how far the potential rises across the cell's two faces, and `weigh`
/// turns that into the fall of pressure that would bear the gas.
template <class Real, class Rises, class Weigh>
struct PotentialForces {
  MeshGeometry geometry;
  Stage<Real> stage;
  Triple<bool> pulls;
  Triple<Values> mass_fluxes;
  Rises rises;
  Weigh weigh;

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Pack density = site(stage.in, state::density);
    Pack energy = stage.has_energy ? site(stage.out, state::energy) : Pack{};
    Triple<Pack> momentum;
    each_axis([&](auto axis) {
      if (pulls[axis]) {
        momentum[axis] = site(stage.out, state::momentum + axis);
        const auto mass = [&](std::int64_t shift) {
          return stage.has_energy ? site(mass_fluxes[axis], 0, shift) : Pack{};
        };
        const FaceValues<Pack> fluxes{mass(0), mass(geometry.lattice.step(axis))};
        const FaceValues<Pack> rise = rises(site, axis);
        const PotentialLoss loss(geometry, axis, site.at(), rise, weigh(site, axis, density, rise),
                                 fluxes);
        momentum[axis] = stage.after_loss(momentum[axis], loss.momentum);
        energy = stage.after_loss(energy, loss.energy);
      }
    });
    each_axis([&](auto axis) {
      if (pulls[axis]) {
        site.set(stage.out, state::momentum + axis, momentum[axis]);
      }
    });
    if (stage.has_energy) {
      site.set(stage.out, state::energy, energy);
    }
  }
};

/// Along the axes where it `pulls`, for which the term must have called `ask_for_work_flux`.
template <class Real, class Rises, class Weigh = PlainWeight>
void add_potential_forces(const Workspace& work, const Stage<Real>& stage, Triple<bool> pulls,
                          const Rises& rises, const Weigh& weigh = {}) {
  const simd::Lattice& lattice = work.geometry.lattice;
  for (int axis = 0; axis < 3; ++axis) {
    pulls[axis] = pulls[axis] && lattice.active(axis);
  }
  for_each_site("lodestone::mhd::gravity", lattice, lattice.places(),
                PotentialForces<Real, Rises, Weigh>{work.geometry, stage, pulls,
                                                    work.arrays.mass_fluxes, rises, weigh});
}

/// Sets field 0 of `out` in the cells and in one layer of ghosts.
void sample_potential(const MeshGeometry& geometry, const ExternalPotential& external, Values out);

/// The `rises` of a potential in memory, which has one layer of ghosts.
struct StoredRises {
  simd::Lattice lattice;
  Values potential;

  LODESTONE_INLINE FaceValues<Pack> operator()(const Site& site, int axis) const {
    const Pack own = site(potential, 0);
    return {own - site(potential, 0, -lattice.step(axis)),
            site(potential, 0, lattice.step(axis)) - own};
  }
};

/// The rate at which gas would fall through a cell, over `cfl`. It limits the step of cold gas.
template <class Rises>
struct FallRate {
  MeshGeometry geometry;
  Rises rises;
  double cfl;

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    Pack rate{};
    each_axis([&](auto axis) {
      rate = simd::max(rate, simd::sqrt(simd::abs(rises(site, axis).upper)) *
                                 geometry.per_length<Pack>(axis, site.at()));
    });
    return rate / cfl;
  }
};

template <class Rises>
double highest_fall_rate(const Workspace& work, const Rises& rises, Values each_cell) {
  return highest_rate(work.geometry.lattice, each_cell,
                      FallRate<Rises>{work.geometry, rises, work.settings.cfl});
}

/// What remains of the `rises` of a potential for gas that follows its sliding rings.
template <class Rises>
struct RisesInOrbit {
  MeshGeometry geometry;
  Rises rises;
  double rotation;

  LODESTONE_INLINE FaceValues<Pack> operator()(const Site& site, int axis) const {
    const Metric& metric = geometry.metric;
    const int azimuth = geometry.orbit.azimuth();
    const auto arm = [&](Index at) {
      return metric.curved() ? metric.scale<Pack>(azimuth, at) : metric.position<Pack>(at).x;
    };
    const Index next = site.at() + along(axis, geometry.lattice.active(axis) ? 1 : 0);
    const Pack speed =
        0.5 * (geometry.orbit.in_cell<Pack>(site.at()) + geometry.orbit.in_cell<Pack>(next));
    const Pack middle = 0.5 * (arm(next) + arm(site.at()));
    const Pack outwards =
        speed *
        (2 * rotation + (metric.curved() ? (middle != 0 ? speed / middle : Pack{}) : Pack{}));
    return {Pack{}, next == site.at()
                        ? Pack{}
                        : rises(site, axis).upper - outwards * (arm(next) - arm(site.at()))};
  }
};

/// The `highest_fall_rate` in a potential that does not change, found once.
template <class Rises>
class SteadyFallRate {
 public:
  SteadyFallRate(const Workspace& work, const Rises& rises) : work_(&work), rises_(rises) {}

  double operator()(Values each_cell) const {
    const bool slides = static_cast<bool>(work_->geometry.orbit);
    std::optional<double>& rate = slides ? sliding_ : still_;
    if (!rate || each_cell) {
      const RisesInOrbit<Rises> in_orbit{work_->geometry, rises_, work_->settings.frame.rotation};
      rate = slides ? highest_fall_rate(*work_, in_orbit, each_cell)
                    : highest_fall_rate(*work_, rises_, each_cell);
    }
    return *rate;
  }

 private:
  const Workspace* work_;
  Rises rises_;
  mutable std::optional<double> still_;
  mutable std::optional<double> sliding_;
};

}  // namespace lodestone::mhd::detail
