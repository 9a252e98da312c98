#pragma once

#include <cmath>
#include <cstdint>

#include "lodestone/range.hpp"

namespace lodestone {

/// What the axes x, y and z of a mesh stand for. Vectors have their components along these axes.
enum class Geometry : std::uint8_t {
  cartesian,
  cylindrical,  ///< radius, azimuth and height
  spherical,    ///< radius, angle from the pole and azimuth
};

/// The axis of the azimuth in a curved geometry.
constexpr int azimuth_axis(Geometry geometry) { return geometry == Geometry::spherical ? 2 : 1; }

/// The Cartesian components of the unit vectors along the mesh's axes at `position`.
constexpr Triple<Vec3> unit_vectors(Geometry geometry, Vec3 position) {
  if (geometry == Geometry::cartesian) {
    return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  }
  const double azimuth = position[azimuth_axis(geometry)];
  const Vec3 outwards{std::cos(azimuth), std::sin(azimuth), 0};
  const Vec3 around{-outwards.y, outwards.x, 0};
  const Vec3 up{0, 0, 1};
  if (geometry == Geometry::cylindrical) {
    return {outwards, around, up};
  }
  const double sine = std::sin(position.y);
  const double cosine = std::cos(position.y);
  return {sine * outwards + cosine * up, cosine * outwards - sine * up, around};
}

constexpr Vec3 to_cartesian(Geometry geometry, Vec3 position) {
  if (geometry == Geometry::cartesian) {
    return position;
  }
  const double height = geometry == Geometry::cylindrical ? position.z : 0;
  return position.x * unit_vectors(geometry, position).x + Vec3{0, 0, height};
}

/// The azimuth lies from -π to π.
constexpr Vec3 from_cartesian(Geometry geometry, Vec3 r) {
  if (geometry == Geometry::cartesian) {
    return r;
  }
  const double radius = std::sqrt(r.x * r.x + r.y * r.y);
  const double azimuth = std::atan2(r.y, r.x);
  return geometry == Geometry::cylindrical
             ? Vec3{radius, azimuth, r.z}
             : Vec3{std::sqrt(dot(r, r)), std::atan2(radius, r.z), azimuth};
}

}  // namespace lodestone
