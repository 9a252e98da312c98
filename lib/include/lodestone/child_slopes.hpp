#pragma once

// How a cell's value is spread over its children when a mesh is refined.

#include "lodestone/metric.hpp"

namespace lodestone {

/// The slopes of one quantity in a coarse cell, as the offsets of its upper children along each
/// axis.
class ChildSlopes {
 public:
  /// The axes along which the coarse cell `parent` has a neighbour on both sides.
  LODESTONE_INLINE static Triple<bool> open_axes(const Metric& fine, Index parent) {
    const Placement& place = fine.placement(parent);
    const auto is_open = [&](int axis) {
      return place.inverse_spacing[axis] != 0 &&
             2 * parent[axis] > place.between_walls.begin[axis] &&
             2 * parent[axis] + 2 < place.between_walls.end[axis];
    };
    return {is_open(0), is_open(1), is_open(2)};
  }

  ChildSlopes() = default;

  /// From `value(Index)` at `centre` and its neighbours. No slope exceeds `steepest` times a
  /// one-sided one: 1 gives minmod, and 2 the monotonised central limiter. Together they take a
  /// child at most three quarters of the way to the highest or lowest neighbour. With 0 they are
  /// not limited.
  template <class Value>
  LODESTONE_INLINE ChildSlopes(Index centre, Triple<bool> axes, const Value& value,
                               double steepest = 2) {
    const double own = value(centre);
    double rise = 0;
    double fall = 0;
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axes[axis]) {
        const double below = own - value(centre - along(axis));
        const double above = value(centre + along(axis)) - own;
        const double central = 0.5 * (below + above);
        offsets_[axis] =
            0.25 * (steepest > 0 ? simd::minmod(central, steepest * simd::min(below, above),
                                                steepest * simd::max(below, above))
                                 : central);
        rise = simd::max(rise, simd::max(above, -below));
        fall = simd::max(fall, simd::max(below, -above));
      }
    }
    const double reach = simd::abs(offsets_.x) + simd::abs(offsets_.y) + simd::abs(offsets_.z);
    if (const double room = 0.75 * simd::min(rise, fall); steepest > 0 && reach > room) {
      offsets_ = room / reach * offsets_;
    }
  }

  /// A child's value less its parent's. Each part of `child` is 0 for a lower one, or else 1.
  constexpr double operator()(Index child) const {
    return (2 * child.x - 1) * offsets_.x + (2 * child.y - 1) * offsets_.y +
           (2 * child.z - 1) * offsets_.z;
  }

 private:
  Vec3 offsets_;
};

}  // namespace lodestone
