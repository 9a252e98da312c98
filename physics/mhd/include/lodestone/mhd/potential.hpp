#pragma once

#include "lodestone/device_ptr.hpp"
#include "lodestone/geometry.hpp"

namespace lodestone::mhd {

/// A device module: a gravitational potential that does not change.
class Potential {
 public:
  Potential() = default;
  KOKKOS_FUNCTION virtual ~Potential() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// `position` is Cartesian, on any mesh.
  KOKKOS_FUNCTION virtual double value(Vec3 position) const = 0;
  KOKKOS_FUNCTION virtual double value_at(Vec3 position, double /*time*/) const {
    return value(position);
  }

  /// Minus the gradient, for bodies and particles. By default it is a central difference over
  /// `step`, which is a small part of a cell.
  KOKKOS_FUNCTION virtual Vec3 pull(Vec3 position, double time, double step) const {
    const auto along_step = [&](Vec3 way) {
      return (value_at(position - way, time) - value_at(position + way, time)) / (2 * step);
    };
    return {along_step({step, 0, 0}), along_step({0, step, 0}), along_step({0, 0, step})};
  }

  KOKKOS_FUNCTION bool changes_with_time() const { return changes_with_time_; }

 protected:
  explicit Potential(bool changes) : changes_with_time_(changes) {}

 private:
  bool changes_with_time_ = false;
};

/// A device module: a gravitational potential that depends on time. It is asked in each stage.
class ChangingPotential : public Potential {
 public:
  ChangingPotential() : Potential(true) {}

  KOKKOS_FUNCTION double value(Vec3 position) const final { return value_at(position, 0); }
  KOKKOS_FUNCTION double value_at(Vec3 position, double time) const override = 0;
};

/// For kernels: the sum of a run's potentials, and the centrifugal one of its frame, at time 0.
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
      const Potential& part = *modules_[module];
      if (part.changes_with_time() ? with_changing_ : with_steady_) {
        sum += part.changes_with_time() ? part.value_at(r, time_) : part.value(r);
      }
    }
    return sum;
  }

  /// The modules' pull at a Cartesian position, without the centrifugal force.
  KOKKOS_FUNCTION Vec3 pull(Vec3 r, double step) const {
    Vec3 sum;
    for (int module = 0; module < count_; ++module) {
      const Potential& part = *modules_[module];
      if (part.changes_with_time() ? with_changing_ : with_steady_) {
        sum = sum + part.pull(r, time_, step);
      }
    }
    return sum;
  }
  constexpr bool has_modules() const { return count_ > 0; }

  /// The same at another time.
  ExternalPotential at(double time) const {
    ExternalPotential later = *this;
    later.time_ = time;
    return later;
  }
  /// The parts that do not change with time, and the others.
  ExternalPotential steady_part() const {
    ExternalPotential part = *this;
    part.with_changing_ = false;
    return part;
  }
  ExternalPotential changing_part() const {
    ExternalPotential part = *this;
    part.with_steady_ = false;
    part.rotation_ = 0;
    return part;
  }

 private:
  const DeviceRef<Potential>* modules_ = nullptr;
  int count_ = 0;
  Geometry geometry_ = Geometry::cartesian;
  double rotation_ = 0;
  double time_ = 0;
  bool with_steady_ = true;
  bool with_changing_ = true;
};

}  // namespace lodestone::mhd
