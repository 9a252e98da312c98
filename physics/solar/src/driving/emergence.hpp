#pragma once

#include "lodestone/backend.hpp"
#include "lodestone/range.hpp"

namespace lodestone::solar::detail {

/// A twisted flux tube that an upflow carries through the bottom. Its axis is a line along y, or
/// the upper half of a ring in the plane of y and z.
struct Emergence {
  /// The upflow ends at this many radii, where its field has fallen to 2%.
  static constexpr double edge = 2;

  double field;  ///< on the axis, in gauss
  double radius;
  double twist;        ///< the field around the axis over that along it, at one radius
  double ring_radius;  ///< 0 for a straight tube
  double speed;
  double start;  ///< the time at which its edge reaches the bottom
  Vec3 centre;   ///< on the bottom

  struct Sample {
    bool inside;
    double field_x;
    double field_y;
  };

  /// Whether it is passing through the bottom. A ring stops when half of it has come in.
  bool is_entering(double time) const {
    const double height = edge * radius + (ring_radius > 0 ? ring_radius : edge * radius);
    return time >= start && speed * (time - start) <= height;
  }

  /// At this offset from `centre`.
  KOKKOS_FUNCTION Sample at(Vec3 offset, double time) const {
    const double risen = speed * (time - start) - edge * radius;  // the height of the axis' top
    const bool straight = ring_radius == 0;
    const double above_hub = offset.z - risen + ring_radius;
    const double from_hub = straight ? above_hub : std::hypot(offset.y, above_hub);
    const double outward = from_hub - ring_radius;
    const double squared = (offset.x * offset.x + outward * outward) / (radius * radius);
    const double axial = field * std::exp(-squared);
    // The twist weakens outward, so that the ring's field has no divergence.
    const double turning =
        axial * twist / radius * (straight ? 1 : ring_radius / (from_hub + 1e-3 * radius));
    return {squared < edge * edge, turning * outward,
            straight
                ? axial
                : (axial * above_hub - turning * offset.x * offset.y) / (from_hub + 1e-9 * radius)};
  }
};

}  // namespace lodestone::solar::detail
