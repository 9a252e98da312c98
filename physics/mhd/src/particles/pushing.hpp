#pragma once

// Particles that a module of the user's own pushes, and the limit that any particle puts on a step.

#include "particles/orbits.hpp"

namespace lodestone::mhd::detail {

inline constexpr int primitive_count = 8;

/// Sets the density, pressure, velocity and field of the mean of two states, with a layer of
/// ghosts.
template <class Real>
void find_primitives(const Workspace& work, const BasicFields<Real>& one,
                     const BasicFields<Real>& other, Values primitives);

/// The kick, and the second half of the drift. `time` is the middle of the step.
void push_particles(const ParticleGrid& grid, const Kick& kick, DeviceRef<ParticlePhysics> physics,
                    Values primitives, double time, const Particles& particles);

/// Of this rank's particles. Both are infinite if one of them is not finite.
struct ParticlePace {
  double step_rate;
  double speed;
};

/// `primitives` are empty unless the module is to be asked for its own limit.
ParticlePace fastest_particle(const Workspace& work, const ParticleGrid& grid,
                              DeviceRef<ParticlePhysics> physics, Values primitives,
                              const Particles& particles);

}  // namespace lodestone::mhd::detail
