#pragma once

// Tracers follow the mass. Along each axis in turn, a tracer keeps its place in the row of mass
// while the stage's fluxes move that through the faces. So tracers that are spread as the mass is
// stay so, through shocks and the scheme's own diffusion too.

#include "discs/orbital_advection.hpp"
#include "particles/step.hpp"

namespace lodestone::mhd::detail {

template <class Real>
class TracerFlow {
 public:
  explicit TracerFlow(Workspace& work);

  static double bytes(const Settings& settings, const Block& block);

  /// Keeps the mass fluxes of a stage that stands.
  void record(std::size_t stage);

  /// Collective. Through the recorded stages of the step from `start`.
  void advance(const ParticleGrid& grid, OrbitalAdvection<Real>& orbits,
               const BasicFields<Real>& start, double time, double dt,
               const std::vector<Particles*>& tracers);

 private:
  Workspace* work_;
  Values fluxes_;  ///< three for each stage
  Fields density_;
  Fields next_density_;
};

}  // namespace lodestone::mhd::detail
