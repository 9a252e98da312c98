// Curved and stretched meshes.

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "lodestone/mesh.hpp"

namespace lodestone {
namespace {

constexpr double pi = std::numbers::pi;
constexpr int most_stretched_cells = 10'000'000;

/// An angle typed to four decimals stands for the multiple of a right angle next to it.
double snapped(double angle) {
  const double nearest = std::round(angle / (pi / 2)) * (pi / 2);
  return nearest != 0 && std::abs(angle - nearest) < 1e-4 ? nearest : angle;
}

void check_ranges(const Section& keys, Mesh& mesh) {
  const int azimuth = azimuth_axis(mesh.geometry);
  for (int axis = 1; axis <= azimuth; ++axis) {
    mesh.lower[axis] = snapped(mesh.lower[axis]);
    mesh.upper[axis] = snapped(mesh.upper[axis]);
  }
  if (!mesh.active(0)) {
    keys.reject("cells", "x is the radius in this mesh.geometry, so give it more than one cell");
  }
  if (mesh.lower.x < 0) {
    keys.reject("lower", "x is the radius in this mesh.geometry, so it cannot be negative");
  }
  if (mesh.upper[azimuth] - mesh.lower[azimuth] > 2 * pi * (1 + 1e-12)) {
    keys.reject("upper", fmt::format("{} is the azimuth in radians, so it spans at most 6.2832",
                                     "xyz"[azimuth]));
  }
  if (mesh.geometry == Geometry::spherical && (mesh.lower.y < 0 || mesh.upper.y > pi)) {
    keys.reject(mesh.lower.y < 0 ? "lower" : "upper",
                "y is the angle from the pole in radians, from 0 to 3.1416");
  }
  if (mesh.geometry == Geometry::spherical && !mesh.active(1) &&
      std::abs(mesh.lower.y + mesh.upper.y - pi) > 1e-3) {
    keys.reject("upper", "a single cell along y lies on the equator, so centre it on 1.5708");
  }
}

/// The ghosts beyond the axis are the cells half a turn away.
void check_half_turn(const Section& keys, const Mesh& mesh) {
  const int azimuth = azimuth_axis(mesh.geometry);
  const double cells = pi / mesh.spacing(azimuth);
  const double wedges = 2 * cells / mesh.cells[azimuth];
  const auto whole = [](double x) { return std::abs(x - std::round(x)) < 1e-4 * x; };
  if (mesh.active(azimuth) &&
      (!mesh.periodic(azimuth) || mesh.stretched(azimuth) || !whole(cells) || !whole(wedges))) {
    keys.reject("boundary", fmt::format("round an axis, {} must be periodic and uniform, span a "
                                        "whole fraction of a turn, and have a whole number of "
                                        "cells in half a turn",
                                        "xyz"[azimuth]));
  }
}

void check_ends(const Section& keys, const Mesh& mesh, bool axis_is_ours) {
  for (int axis = 0; axis < 3; ++axis) {
    const bool straight = !mesh.curved() || axis >= azimuth_axis(mesh.geometry);
    if (!straight && mesh.active(axis) && mesh.periodic(axis)) {
      keys.reject("boundary", fmt::format("{} cannot be periodic in this mesh.geometry; give its "
                                          "ends, as in [\"axis\", \"outflow\"]",
                                          "xyz"[axis]));
    }
    for (int side = 0; side < 2 && mesh.active(axis); ++side) {
      const bool named = mesh.boundary.at(axis).at(side) == "axis";
      const auto end = fmt::format("the {} end of {}", side == 0 ? "lower" : "upper", "xyz"[axis]);
      if (mesh.singular(axis, side) && !named) {
        keys.reject("boundary", end + " has no area, so make it \"axis\"");
      }
      if (!mesh.singular(axis, side) && named && axis_is_ours) {
        keys.reject("boundary", end +
                                    " cannot be \"axis\", which is for a radius of 0 and for "
                                    "the poles of a curved mesh.geometry");
      }
      if (mesh.singular(axis, side) && axis + 1 == azimuth_axis(mesh.geometry)) {
        check_half_turn(keys, mesh);
      }
    }
  }
}

/// Widths that grow by `ratio` in all: geometrically, or as a hyperbolic cosine from `focus`.
std::vector<double> stretched_faces(const Mesh& mesh, int axis, double ratio,
                                    std::optional<double> focus) {
  const double lower = mesh.lower[axis];
  const double upper = mesh.upper[axis];
  const auto face_at = [&](double share) {
    if (!focus) {
      return std::lerp(lower, upper, std::expm1(share * std::log(ratio)) / (ratio - 1));
    }
    const double scale = std::max(*focus - lower, upper - *focus) / std::sqrt(ratio * ratio - 1);
    return *focus + scale * std::sinh(std::lerp(std::asinh((lower - *focus) / scale),
                                                std::asinh((upper - *focus) / scale), share));
  };
  std::vector<double> faces{lower};
  for (int face = 1; face < mesh.cells[axis]; ++face) {
    faces.push_back(face_at(static_cast<double>(face) / mesh.cells[axis]));
  }
  faces.push_back(upper);
  return faces;
}

std::vector<double> fitted(std::vector<double> faces, const Section& keys, const std::string& name,
                           const Mesh& mesh, int axis) {
  const double slack = 1e-4 * (mesh.upper[axis] - mesh.lower[axis]);
  if (std::ssize(faces) != mesh.cells[axis] + 1 ||
      std::abs(faces.front() - mesh.lower[axis]) > slack ||
      std::abs(faces.back() - mesh.upper[axis]) > slack) {
    keys.reject(name, fmt::format("give {} faces from {} to {}, or change mesh.cells, mesh.lower "
                                  "and mesh.upper to suit",
                                  mesh.cells[axis] + 1, mesh.lower[axis], mesh.upper[axis]));
  }
  faces.front() = mesh.lower[axis];
  faces.back() = mesh.upper[axis];
  return faces;
}

std::vector<double> read_faces(const Section& keys, const Mesh& mesh, int axis) {
  const std::string name(1, "xyz"[axis]);
  const auto ratio = keys.section("stretch").find<double>(name, between(1e-9, 1e9));
  const auto focus =
      keys.section("focus").find<double>(name, between(mesh.lower[axis], mesh.upper[axis]));
  const auto given = keys.section("faces").find<std::vector<double>>(name);
  const Section chosen = keys.section(given ? "faces" : "stretch");
  if (focus && !(ratio > 1)) {
    keys.section("focus").reject(name, "also set mesh.stretch." + name + " above 1");
  }
  if (given && ratio) {
    chosen.reject(name, "give either this or mesh.stretch." + name);
  }
  if (!given && ratio.value_or(1) == 1) {
    return {};
  }
  if (!mesh.active(axis) || mesh.cells[axis] > most_stretched_cells) {
    chosen.reject(name, "a stretched axis has from 2 to 1e7 cells");
  }
  auto faces =
      given ? fitted(*given, chosen, name, mesh, axis) : stretched_faces(mesh, axis, *ratio, focus);
  if (std::ranges::adjacent_find(faces, std::greater_equal()) != faces.end()) {
    chosen.reject(name, "each face must lie above the one before");
  }
  return faces;
}

}  // namespace

bool Mesh::singular(int axis, int side) const {
  if (!curved() || !active(axis) || axis >= azimuth_axis(geometry)) {
    return false;
  }
  return side == 0 ? lower[axis] == 0 : axis == 1 && upper.y == pi;
}

bool Mesh::reflects(int axis, int side) const {
  return singular(axis, side) ||
         std::ranges::count(reflecting_names, boundary.at(axis).at(side)) > 0;
}

double Mesh::width(int axis, int index) const {
  if (!stretched(axis)) {
    return spacing(axis);
  }
  const int count = cells[axis];
  if (index >= 0 && index < count) {
    return faces.at(axis)[index + 1] - faces.at(axis)[index];
  }
  if (periodic(axis)) {
    return width(axis, (index % count + count) % count);
  }
  const int side = index < 0 ? 0 : 1;
  if (reflects(axis, side)) {
    return width(axis, 2 * side * count - 1 - index);
  }
  const int last = side * (count - 1);  // an open end goes on stretching
  return width(axis, last) *
         std::pow(width(axis, last) / width(axis, last + 1 - 2 * side), std::abs(index - last));
}

double Mesh::lower_face(int axis, int index) const {
  if (!stretched(axis)) {
    return lower[axis] + index * spacing(axis);
  }
  if (index < 0) {
    return lower_face(axis, index + 1) - width(axis, index);
  }
  return index > cells[axis] ? lower_face(axis, index - 1) + width(axis, index - 1)
                             : faces.at(axis)[index];
}

double Mesh::centre(int axis, int index) const {
  return stretched(axis) ? lower_face(axis, index) + 0.5 * width(axis, index)
                         : lower[axis] + (index + 0.5) * spacing(axis);
}

int Mesh::cell_at(int axis, double coordinate) const {
  const std::vector<double>& edges = faces.at(axis);
  const auto cell =
      stretched(axis)
          ? static_cast<int>(std::ranges::upper_bound(edges, coordinate) - edges.begin() - 1)
          : static_cast<int>((coordinate - lower[axis]) / spacing(axis));
  return std::clamp(cell, 0, cells[axis] - 1);
}

Mesh Mesh::refined(int levels) const {
  Mesh fine = *this;
  const int parts = 1 << levels;
  for (int axis = 0; axis < 3; ++axis) {
    fine.cells[axis] *= active(axis) ? parts : 1;
    if (active(axis) && stretched(axis)) {
      std::vector<double>& cuts = fine.faces.at(axis);
      cuts.resize(static_cast<std::size_t>(fine.cells[axis]) + 1);
      for (int n = 0; n <= fine.cells[axis]; ++n) {
        const double share = std::ldexp(n % parts, -levels);
        cuts[n] = lower_face(axis, n / parts) + share * width(axis, n / parts);
      }
    }
  }
  return fine;
}

Geometry read_geometry(const Input& input) {
  return input.section("mesh").choose<Geometry>("geometry",
                                                {{"cartesian", Geometry::cartesian},
                                                 {"cylindrical", Geometry::cylindrical},
                                                 {"spherical", Geometry::spherical}},
                                                "cartesian");
}

Mesh read_any_mesh(const Input& input, std::vector<std::string> extra_boundaries) {
  const bool axis_is_ours = std::ranges::count(extra_boundaries, "axis") == 0;
  if (axis_is_ours) {
    extra_boundaries.emplace_back("axis");
  }
  Mesh mesh = read_mesh(input, extra_boundaries);
  const Section keys = input.section("mesh");
  mesh.geometry = read_geometry(input);
  if (mesh.curved()) {
    check_ranges(keys, mesh);
  }
  for (int axis = 0; axis < 3; ++axis) {
    mesh.faces.at(axis) = read_faces(keys, mesh, axis);
  }
  check_ends(keys, mesh, axis_is_ours);
  return mesh;
}

}  // namespace lodestone
