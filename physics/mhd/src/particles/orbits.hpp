#pragma once

// The leapfrog of particles with inertia: half a drift, a kick, and half a drift. A drift keeps the
// angular momenta, or in a Cartesian frame that rotates the canonical momentum along y. So circular
// orbits are exact, and others gain no energy (Quinn et al. 2010; Zhu et al. 2014).

#include "discs/cartesian_frame.hpp"
#include "discs/orbital_advection.hpp"
#include "particles/step.hpp"

namespace lodestone::mhd::detail {

struct Phase {
  Vec3 position;
  Vec3 velocity;
};

/// The parts of a drift that need no forces.
struct Drift {
  Geometry geometry;
  double rotation;
  Vec3 moves;  ///< 1 on the axes that are not collapsed, and otherwise 0
  CircularOrbit rings;
  double half_dt;

  /// The length of a unit of the azimuth.
  LODESTONE_INLINE double arm(Vec3 position) const {
    if (geometry == Geometry::cartesian) {
      return 1;
    }
    return position.x * (geometry == Geometry::spherical ? std::sin(position.y) : 1);
  }

  /// How far its ring slides in half a step. The gas that a particle meets lies that much further.
  LODESTONE_INLINE Vec3 lead(Vec3 position) const {
    const double angle = rings.direction != 0 ? half_dt * rings(position) / arm(position) : 0;
    return geometry == Geometry::spherical ? Vec3{0, 0, angle} : Vec3{0, angle, 0};
  }

  /// For half a step.
  LODESTONE_INLINE Phase operator()(const Phase& from) const {
    const Vec3& v = from.velocity;
    Phase to = from;
    to.position.x += moves.x * half_dt * v.x;
    if (geometry == Geometry::cartesian) {
      to.velocity.y -= 2 * rotation * half_dt * v.x;
      to.position.y += moves.y * half_dt * 0.5 * (v.y + to.velocity.y);
      to.position.z += moves.z * half_dt * v.z;
    } else if (geometry == Geometry::cylindrical) {
      to.position.z += moves.z * half_dt * v.z;
      circle(from.position.x, to.position.x, moves.y, to.position.y, to.velocity.y);
    } else {
      to.velocity.y *= from.position.x / to.position.x;
      to.position.y += moves.y * half_dt * v.y / to.position.x;
      circle(arm(from.position), arm(to.position), moves.z, to.position.z, to.velocity.z);
    }
    return to;
  }

 private:
  /// Round the axis, while the distance from it changes evenly.
  LODESTONE_INLINE void circle(double arm_before, double arm_after, double turns, double& azimuth,
                               double& speed) const {
    const double momentum = arm_before * (speed + rotation * arm_before);
    if (arm_before * arm_after != 0) {
      azimuth += turns * half_dt * (momentum / simd::abs(arm_before * arm_after) - rotation);
      speed = momentum / arm_after - rotation * arm_after;
    }
  }
};

/// What gravity and the frame do to a particle in the middle of a step.
struct Kick {
  Drift drift;
  ExternalPotential potentials;
  BodyPull bodies;
  Values gravity;
  double spin;  ///< of the centrifugal force on a Cartesian mesh
  double tide;

  /// `cloud` lies where the particle meets the gas, and `position` is its true one.
  LODESTONE_INLINE Vec3 pull(Vec3 position, const Cloud& cloud) const {
    Vec3 sum;
    if (potentials.has_modules() || bodies.count > 0) {
      const CartesianFrame<double> frame = frame_at(drift.geometry, position);
      const Vec3 r = frame.position();
      sum = frame.along_axes(potentials.pull(r, drift.rings.step) + bodies(r));
    }
    if (drift.geometry == Geometry::cartesian) {
      sum = sum + Vec3{(spin * spin - 2 * tide) * position.x, spin * spin * position.y, 0};
    }
    if (gravity) {
      const std::array<double, 3> own = cloud.mean<3>(gravity);
      sum = sum + Vec3{own[0], own[1], own[2]};
    }
    return {drift.moves.x * sum.x, drift.moves.y * sum.y, drift.moves.z * sum.z};
  }

  /// The velocity after `response(axis, acceleration)` has given the change of each component. The
  /// forces of turning axes take the mean velocity, and depend only on the components before them.
  template <class Response>
  LODESTONE_INLINE Vec3 turned(const Phase& now, Vec3 pull, const Response& response) const {
    const Vec3& v = now.velocity;
    const double r = now.position.x;
    Vec3 change{0, 0, response(2, pull.z)};
    if (drift.geometry == Geometry::spherical) {
      const double arm = drift.arm(now.position);
      const double round = v.z + 0.5 * change.z + drift.rotation * arm;
      change.y =
          response(1, pull.y + drift.moves.y * round * round * std::cos(now.position.y) / arm);
      const double south = v.y + 0.5 * change.y;
      change.x = response(0, pull.x + (round * round + south * south) / r);
    } else {
      change.y = response(1, pull.y);
      const double mean = v.y + 0.5 * change.y;
      const double round = mean + drift.rotation * r;
      change.x =
          response(0, pull.x + (drift.geometry == Geometry::cartesian ? 2 * drift.rotation * mean
                                                                      : round * round / r));
    }
    return v + change;
  }
};

Drift make_drift(const Settings& settings, double dt, double direction);

/// Collective. The first half of the drift, which ends where each particle meets the gas.
void drift_to_gas(Workspace& work, const ParticleGrid& grid, const Drift& drift, double middle,
                  Particles& particles);

}  // namespace lodestone::mhd::detail
