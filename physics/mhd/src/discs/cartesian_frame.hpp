#pragma once

#include "lodestone/mhd/detail/axis_table.hpp"

namespace lodestone::mhd::detail {

/// A point of a mesh with its axes, as Cartesian coordinates see them. `Real` is double or a Pack.
template <class Real>
struct CartesianFrame {
  Geometry geometry;
  Triple<Real> coordinates;
  double cosine;  ///< of the azimuth
  double sine;
  Real across;  ///< the sine of the angle from the pole, on a sphere
  Real up;      ///< its cosine

  LODESTONE_INLINE Triple<Real> position() const {
    if (geometry == Geometry::cartesian) {
      return coordinates;
    }
    return to_cartesian(
        {coordinates.x, Real{}, geometry == Geometry::cylindrical ? coordinates.z : Real{}});
  }

  LODESTONE_INLINE Triple<Real> to_cartesian(Triple<Real> v) const {
    if (geometry == Geometry::spherical) {
      v = {across * v.x + up * v.y, v.z, up * v.x - across * v.y};
    }
    return {cosine * v.x - sine * v.y, sine * v.x + cosine * v.y, v.z};
  }

  LODESTONE_INLINE Triple<Real> along_axes(const Triple<Real>& v) const {
    const Triple<Real> round{cosine * v.x + sine * v.y, cosine * v.y - sine * v.x, v.z};
    return geometry == Geometry::spherical ? Triple<Real>{across * round.x + up * round.z,
                                                          up * round.x - across * round.z, round.y}
                                           : round;
  }
};

/// At any position, in the mesh's coordinates.
LODESTONE_INLINE CartesianFrame<double> frame_at(Geometry geometry, Vec3 position) {
  if (geometry == Geometry::cartesian) {
    return {geometry, position, 1, 0, 1, 0};
  }
  const bool spherical = geometry == Geometry::spherical;
  const double azimuth = spherical ? position.z : position.y;
  return {geometry,
          position,
          std::cos(azimuth),
          std::sin(azimuth),
          spherical ? std::sin(position.y) : 1,
          spherical ? std::cos(position.y) : 0};
}

/// The frames of the centres of cells, from tables.
class CellFrames {
 public:
  explicit CellFrames(const Domain& domain)
      : metric_(domain.metric()),
        cosines_(domain,
                 [](const Mesh& mesh, int axis, int index) {
                   return mesh.curved() ? std::cos(mesh.centre(axis, index)) : 1;
                 }),
        sines_(domain, [](const Mesh& mesh, int axis, int index) {
          return mesh.curved() ? std::sin(mesh.centre(axis, index)) : 0;
        }) {}

  template <class Real>
  LODESTONE_INLINE CartesianFrame<Real> at(Index cell) const {
    const Vec3 cosines = cosines_(cell);
    const Vec3 sines = sines_(cell);
    const bool spherical = metric_.geometry() == Geometry::spherical;
    return {metric_.geometry(),
            metric_.position<Real>(cell),
            spherical ? cosines.z : cosines.y,
            spherical ? sines.z : sines.y,
            simd::splat<Real>(sines.y),
            simd::splat<Real>(cosines.y)};
  }

 private:
  Metric metric_;
  AxisTable cosines_;
  AxisTable sines_;
};

}  // namespace lodestone::mhd::detail
