#pragma once

#include "lodestone/device_ptr.hpp"
#include "lodestone/geometry.hpp"

namespace lodestone::mhd {

/// A device module: a gravitational potential that does not change.
class Potential {
 public:
  KOKKOS_FUNCTION virtual ~Potential() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// `position` is Cartesian, on any mesh.
  KOKKOS_FUNCTION virtual double value(Vec3 position) const = 0;
};

/// For kernels: the sum of a run's potentials, and the centrifugal one of its frame.
class ExternalPotential {
 public:
  ExternalPotential() = default;
  ExternalPotential(const DeviceRef<Potential>* modules, int count, Geometry geometry,
                    double rotation)
      : modules_(modules), count_(count), geometry_(geometry), rotation_(rotation) {}

  /// `position` is in the mesh's coordinates.
  KOKKOS_FUNCTION double operator()(Vec3 position) const {
    const Vec3 r = to_cartesian(geometry_, position);
    double sum = -0.5 * rotation_ * rotation_ * (r.x * r.x + r.y * r.y);
    for (int module = 0; module < count_; ++module) {
      sum += modules_[module]->value(r);
    }
    return sum;
  }

 private:
  const DeviceRef<Potential>* modules_ = nullptr;
  int count_ = 0;
  Geometry geometry_ = Geometry::cartesian;
  double rotation_ = 0;
};

}  // namespace lodestone::mhd
