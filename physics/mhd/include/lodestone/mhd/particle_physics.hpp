#pragma once

#include "lodestone/mhd/cell.hpp"

namespace lodestone::mhd {

struct Particle {
  Vec3 position;  ///< in the mesh's coordinates, along whose axes the velocity has its components
  Vec3 velocity;
  double mass;
  double id;  ///< a whole number that no other particle of its kind has
};

/// A device module: what moves one kind of particle, beyond gravity and the frame. It is called for
/// each particle in the middle of each step.
class ParticlePhysics {
 public:
  KOKKOS_FUNCTION virtual ~ParticlePhysics() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// The velocity after the module's own forces have acted for `dt`. `gas` is interpolated to the
  /// particle, and does not feel it.
  KOKKOS_FUNCTION virtual Vec3 push(const Particle& particle, const Primitive& gas, double time,
                                    double dt) const = 0;

  /// The longest step that those forces allow.
  KOKKOS_FUNCTION virtual double max_time_step(const Particle& /*particle*/,
                                               const Primitive& /*gas*/) const {
    return HUGE_VAL;
  }
};

/// Particles that drag on the gas. The stepper recognises a module of this class, and solves for
/// the drag on both together, which is stable for any stopping time.
class Dust : public ParticlePhysics {
 public:
  /// Of a grain in this cell. It must be positive.
  KOKKOS_FUNCTION virtual double stopping_time(const Cell& cell) const = 0;

  KOKKOS_FUNCTION Vec3 push(const Particle& particle, const Primitive& /*gas*/, double /*time*/,
                            double /*dt*/) const final {
    return particle.velocity;
  }
};

}  // namespace lodestone::mhd
