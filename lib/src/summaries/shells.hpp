#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// The shells of a spectrum. Shell n holds the wave vectors whose length is nearest to n times
/// `width`, which is the wavenumber of the longest wave that fits the box.
struct Shells {
  explicit Shells(const Mesh& mesh) : cells(mesh.cells) {
    const Vec3 size = mesh.upper - mesh.lower;
    double longest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      longest = std::max(longest, mesh.active(axis) ? size[axis] : 0);
    }
    width = 2 * std::numbers::pi / longest;
    for (int axis = 0; axis < 3; ++axis) {
      step[axis] = mesh.active(axis) ? longest / size[axis] : 0;
    }
  }

  /// The length of the wave vector of the Fourier coefficient `mode`, in widths.
  constexpr double radius(Index mode) const {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double part = step[axis] * std::min(mode[axis], cells[axis] - mode[axis]);
      square += part * part;
    }
    return std::sqrt(square);
  }
  constexpr double shell_of(Index mode) const { return std::floor(radius(mode) + 0.5); }
  double count() const { return shell_of({cells.x / 2, cells.y / 2, cells.z / 2}) + 1; }

  Index cells;
  Vec3 step;  ///< between wave vectors along each axis, in widths
  double width = 0;
};

}  // namespace lodestone::detail
