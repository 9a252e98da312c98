#pragma once

#include <array>
#include <string>
#include <vector>

#include "lodestone/input.hpp"
#include "lodestone/range.hpp"

namespace lodestone {

/// The whole uniform Cartesian grid. An axis with one cell is collapsed: nothing varies along it.
struct Mesh {
  Index cells{1, 1, 1};
  Vec3 lower{0, 0, 0};
  Vec3 upper{1, 1, 1};
  /// Boundary names by axis, lower end first.
  std::array<std::array<std::string, 2>, 3> boundary{
      {{"periodic", "periodic"}, {"periodic", "periodic"}, {"periodic", "periodic"}}};

  bool active(int axis) const { return cells[axis] > 1; }
  bool periodic(int axis) const { return !active(axis) || boundary.at(axis)[0] == "periodic"; }
  double spacing(int axis) const { return (upper[axis] - lower[axis]) / cells[axis]; }
  double cell_count() const { return static_cast<double>(cells.x) * cells.y * cells.z; }
};

/// Reads [mesh]. Boundaries may be periodic, outflow, reflecting or one of `extra_boundaries`.
Mesh read_mesh(const Input& input, const std::vector<std::string>& extra_boundaries = {});

}  // namespace lodestone
