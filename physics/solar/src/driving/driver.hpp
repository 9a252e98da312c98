#pragma once

#include "work.hpp"

namespace lodestone::solar::detail {

/// Maps at one time, as kernels see them. Fields are in the state's units, and electric fields in
/// those of a velocity times a field.
struct DrivenValues {
  MapFlags given{};
  Fields earlier;
  Fields later;
  double share = 0;

  /// A map may leave some columns free, which it marks by NaN.
  KOKKOS_FUNCTION double value_or(int map, Index at, double otherwise) const {
    const double value =
        given[map] ? simd::lerp(earlier(map, at), later(map, at), share) : otherwise;
    return value == value ? value : otherwise;
  }

  /// The horizontal vector in maps `first` and `first + 1`, which is 0 where it is not given.
  KOKKOS_FUNCTION Vec3 pair(int first, Index at) const {
    return {value_or(first, at, 0), value_or(first + 1, at, 0), 0};
  }

  /// How fast the electric field on the wall changes the field of a cell in the first two layers.
  /// The stages have none there, by ghosts of the opposite sign; this is what the stencil makes of
  /// twice the map in both ghosts.
  KOKKOS_FUNCTION Vec3 injection(const Block& block, Index at) const {
    const double weight = central(block.offset.z + at.z == 0 ? 2.0 : 0.0, 2.0);
    return weight / block.spacing.z * cross(Vec3{0, 0, 1}, pair(mapped::electric_field, at));
  }
};

/// B_z at a level below a driven bottom, in line with the first two layers. A mirror image would
/// deny it the slope that a spreading horizontal field needs.
constexpr double continued_to(int level, double first, double second) {
  return first + level * (second - first);
}

/// Keeps maps on the device, over the block's columns and their ghosts. Of a file it keeps the two
/// that enclose the time.
class Driver {
 public:
  Driver(const Maps& maps, const Block& block);

  static double bytes(const Block& block);

  const DrivenValues& at(double time);

  /// How far the speed in the maps may rise above its value at `from`, before `to`.
  double speed_gained(double from, double to);

 private:
  void read(int frame, const Fields& maps) const;
  void follow_file(double time);

  const Maps* maps_;
  Block block_;
  DrivenValues values_;
  std::optional<int> frame_;  ///< of the earlier map
  std::optional<double> time_;
};

}  // namespace lodestone::solar::detail
