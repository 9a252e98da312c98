#pragma once

#include "lodestone/range.hpp"

namespace lodestone::aero::detail {

/// Takes the indices of one block to those of another, whose axes may be swapped or reversed.
struct Turn {
  Triple<Index> axes{along(0), along(1), along(2)};  ///< where a step along each axis leads
  Index origin{};

  static constexpr Turn shift(Index by) { return {.origin = by}; }

  constexpr Index direction(Index step) const {
    return step.x * axes.x + step.y * axes.y + step.z * axes.z;
  }
  constexpr Index point(Index at) const { return origin + direction(at); }
  constexpr Range cells(const Range& box) const {
    const Index a = point(box.begin);
    const Index b = point(box.end);
    return {{std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)},
            {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}};
  }
  constexpr Index cell(Index at) const { return cells({at, at + Index{1, 1, 1}}).begin; }

  constexpr Turn then(const Turn& next) const {
    return {{next.direction(axes.x), next.direction(axes.y), next.direction(axes.z)},
            next.point(origin)};
  }

  constexpr Turn inverse() const {
    const auto row = [this](int n) { return Index{axes.x[n], axes.y[n], axes.z[n]}; };
    const Turn back{{row(0), row(1), row(2)}, {}};
    return {back.axes, Index{} - back.direction(origin)};
  }

  friend constexpr bool operator==(const Turn&, const Turn&) = default;
};

/// One of the six sides of a box of cells.
struct BoxSide {
  int axis;
  int end;

  static constexpr BoxSide numbered(int number) { return {number / 2, number % 2}; }
  static constexpr BoxSide towards(Index step) {
    return {step.x != 0 ? 0 : (step.y != 0 ? 1 : 2), step.x + step.y + step.z > 0 ? 1 : 0};
  }

  constexpr int number() const { return 2 * axis + end; }
  /// 1 if the index grows from the flow towards this side, and otherwise -1.
  constexpr int sign() const { return 2 * end - 1; }
  constexpr Index outward() const { return along(axis, sign()); }
  /// The face on this side of a cell.
  constexpr Index face_of(Index cell) const { return cell + along(axis, end); }
  /// The axis that runs along a row of faces, and the one that counts the rows.
  constexpr int lengthwise() const { return axis == 0 ? 2 : 0; }
  constexpr int crosswise() const { return axis == 1 ? 2 : 1; }

  /// The cells of a box that touch this side of it.
  constexpr Range layer_of(const Range& box) const {
    const int first = end == 0 ? box.begin[axis] : box.end[axis] - 1;
    return box.with(axis, first, first + 1);
  }
  /// The place among the faces of `layer` of the one that lies in line with a cell.
  constexpr std::int64_t place_in(const Range& layer, Index cell) const {
    const Index inner = cell - layer.begin;
    return std::int64_t{inner[crosswise()]} * layer.extent()[lengthwise()] + inner[lengthwise()];
  }
  /// Point n of the four that go round a cell's face on this side.
  constexpr Index corner_of(Index cell, int n) const {
    return face_of(cell) + along(lengthwise(), (n + 1) / 2 % 2) + along(crosswise(), n / 2);
  }
};

}  // namespace lodestone::aero::detail
