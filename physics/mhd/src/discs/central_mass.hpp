#pragma once

#include "lodestone/geometry.hpp"
#include "lodestone/input.hpp"

namespace lodestone::mhd::detail {

/// The distance of a position in a curved mesh from its axis.
constexpr double distance_from_axis(Geometry geometry, Vec3 position) {
  return std::abs(position.x * (geometry == Geometry::spherical ? std::sin(position.y) : 1));
}

/// The orbits that the modules for discs measure their times by: those round the potential
/// `point_mass` on a curved mesh, and that of the frame in a shearing box.
class CentralMass {
 public:
  /// Throws an InputError, under `key` of `keys`, if the run has neither.
  CentralMass(const Section& keys, const std::string& key);

  constexpr double strength() const { return strength_; }
  constexpr Geometry geometry() const { return geometry_; }

  /// The angular speed of a circular orbit at the position's distance from the axis.
  constexpr double frequency(Vec3 position) const {
    const double radius = distance_from_axis(geometry_, position);
    return geometry_ == Geometry::cartesian ? rotation_
                                            : std::sqrt(strength_ / (radius * radius * radius));
  }

 private:
  Geometry geometry_;
  double strength_ = 0;
  double rotation_ = 0;
};

}  // namespace lodestone::mhd::detail
