#pragma once

#include "particles/step.hpp"
#include "terms/poisson.hpp"

namespace lodestone::mhd::detail {

/// The part of self-gravity that concerns particles: their pull on the gas, and the pull of both on
/// them. The dust's potential is solved for in the middle of each step, so no clump feels its past.
class DustGravity {
 public:
  /// Collective.
  explicit DustGravity(Workspace& work);

  static double bytes(const Settings& settings, const Block& block);

  void clear();
  /// For each kind that the gas feels.
  void add_density(Values density);
  /// One field, which is free between steps.
  const Fields& scratch() const { return density_; }

  /// Collective. Kicks the gas by the dust's potential, and returns the acceleration of particles
  /// in the cells and one layer of ghosts.
  template <class Real>
  Values solve(const ParticleStep<Real>& step, Values gas_potential);

  /// The inverse of a step that follows the collapse of dust with this density.
  static double step_rate(const Settings& settings, double densest);

 private:
  Workspace* work_;
  Poisson poisson_;
  Fields density_;
  Fields pull_;
  bool has_sources_ = false;  ///< stays so if the gas feels no kind
};

}  // namespace lodestone::mhd::detail
