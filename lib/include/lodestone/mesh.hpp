#pragma once

#include <array>
#include <string>
#include <vector>

#include "lodestone/geometry.hpp"
#include "lodestone/input.hpp"

namespace lodestone {

/// The whole grid. An axis with one cell is collapsed: nothing varies along it.
struct Mesh {
  Index cells{1, 1, 1};
  Vec3 lower{0, 0, 0};
  Vec3 upper{1, 1, 1};
  /// Boundary names by axis, lower end first.
  std::array<std::array<std::string, 2>, 3> boundary{
      {{"periodic", "periodic"}, {"periodic", "periodic"}, {"periodic", "periodic"}}};
  Geometry geometry = Geometry::cartesian;
  /// The coordinates of the faces on each stretched axis; none on a uniform one.
  std::array<std::vector<double>, 3> faces{};
  /// The boundary names whose ghosts are filled as mirror images.
  std::vector<std::string> reflecting_names{"reflecting"};

  bool active(int axis) const { return cells[axis] > 1; }
  bool periodic(int axis) const { return !active(axis) || boundary.at(axis)[0] == "periodic"; }
  /// The mean width of the cells.
  double spacing(int axis) const { return (upper[axis] - lower[axis]) / cells[axis]; }
  double cell_count() const { return static_cast<double>(cells.x) * cells.y * cells.z; }

  bool curved() const { return geometry != Geometry::cartesian; }
  bool stretched(int axis) const { return !faces.at(axis).empty(); }
  bool uniform_cartesian() const {
    return !curved() && !stretched(0) && !stretched(1) && !stretched(2);
  }
  /// Whether this end of an axis has no area: it is the axis of symmetry or the origin.
  bool singular(int axis, int side) const;
  /// Whether the ghosts beyond this end are mirror images.
  bool reflects(int axis, int side) const;

  // Coordinates of a cell, which may be a ghost.
  double lower_face(int axis, int index) const;
  double centre(int axis, int index) const;
  double width(int axis, int index) const;

  /// The cell that holds a coordinate of the mesh.
  int cell_at(int axis, double coordinate) const;

  /// The mesh with each cell cut into equal halves `levels` times, along the axes that are active.
  Mesh refined(int levels) const;
};

/// Reads [mesh] as a uniform Cartesian grid. Boundaries may be periodic, outflow, reflecting or
/// one of `extra_boundaries`.
Mesh read_mesh(const Input& input, const std::vector<std::string>& extra_boundaries = {});

/// The key `mesh.geometry`.
Geometry read_geometry(const Input& input);

/// As read_mesh, with the keys for geometry and stretching, and the boundary `axis`.
Mesh read_any_mesh(const Input& input, std::vector<std::string> extra_boundaries = {});

}  // namespace lodestone
