#pragma once

#include "particles/step.hpp"

namespace lodestone::mhd::detail {

/// Collective. Sets the cells of `out` to the particles' mass per volume, and returns the largest
/// mass in a cell of any rank. That must not exceed `bound`, and should not be far below it.
double deposit_density(const ParticleGrid& grid, const Domain& domain, const Particles& particles,
                       double bound, Slide slide, const Fields& out);

/// Collective. A fitting `bound` for that, which takes a deposit of its own in `scratch`.
double find_mass_bound(const ParticleGrid& grid, const Domain& domain, const Particles& particles,
                       Slide slide, const Fields& scratch);

/// Collective. The particles' mass, and their momentum if they have a velocity.
std::vector<Diagnostic> measure_particles(const Settings& settings, const Domain& domain,
                                          const Particles& particles);

}  // namespace lodestone::mhd::detail
