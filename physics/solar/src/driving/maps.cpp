#include "driving/maps.hpp"

#include <fmt/format.h>

namespace lodestone::solar::detail {
namespace {

/// A file, or else formulas for the quantities from `first` to before `end`.
Maps read_maps(const Section& keys, const Mesh& mesh, int first, int end) {
  Maps maps;
  const Vocabulary vocabulary(mesh);
  std::vector<Formula> formulas(mapped::count);
  for (int map = first; map < end && !keys.has("path"); ++map) {
    const std::optional<Formula> formula = find_formula(keys, map_names.at(map), vocabulary);
    maps.given.at(map) = formula.has_value();
    formulas.at(map) = formula.value_or(Formula());
    maps.is_wall =
        maps.is_wall || (map == mapped::velocity + 2 && formula && formula->constant() == 0.0);
  }
  if (std::ranges::count(maps.given, true) > 0) {
    maps.formulas.emplace(keys.input(), formulas);
    return maps;
  }
  for (int map = first; map < end; ++map) {
    if (keys.has(map_names.at(map))) {
      keys.reject(map_names.at(map), "give either a file under 'path' or formulas, not both");
    }
  }
  maps.given = maps.file.emplace(keys, mesh).given();
  maps.is_wall = maps.file->is_zero(mapped::velocity + 2);
  return maps;
}

/// Sets `maps.start`, and refuses a file whose times do not reach `duration` beyond it.
void read_start(const Section& keys, double duration, Maps& maps) {
  maps.start = keys.get("start", 0.0);
  if (!maps.file) {
    return;
  }
  const std::vector<double>& times = maps.file->times();
  const double end = maps.start + duration;
  const bool rises =
      std::ranges::adjacent_find(times, [](double a, double b) { return !(a < b); }) == times.end();
  if (times.empty() || !rises) {
    keys.reject("path", "its times must rise and cover the run; sort the maps, and drop repeats");
  }
  if (times.size() > 1 && (times.front() > maps.start || times.back() < end)) {
    keys.reject("path",
                fmt::format("its times must rise and cover the run, from {} to {} s, but go "
                            "from {} to {}; change {}.start or time.end, or give one map, "
                            "which is held",
                            maps.start, end, times.front(), times.back(), keys.name()));
  }
}

/// By default the bottom is a wall if the maps let no gas through, or say nothing of the flow but
/// how the field changes. B_z alone may also lie under a box that convects, and a density
/// stands for a store of gas.
bool read_wall(const Section& keys, const Maps& maps) {
  const auto count_given = [&](int first) {
    return std::count(maps.given.begin() + first, maps.given.begin() + first + 3, true);
  };
  const bool radiates = keys.input().section("radiation").get("enabled", true);
  const bool magnetograms = count_given(mapped::velocity) == 0 && maps.given[mapped::field + 2] &&
                            (count_given(mapped::field) == 3 || !radiates);
  const bool wall = keys.find<bool>("wall").value_or(
      maps.has_electric_field() ||
      (!maps.given[mapped::density] && (maps.is_wall || magnetograms)));
  if (wall ? maps.given[mapped::velocity + 2] && !maps.is_wall : maps.has_electric_field()) {
    keys.reject("wall",
                "an electric field needs a wall, and a vertical velocity needs none; leave it out");
  }
  return wall;
}

}  // namespace

Maps read_bottom_maps(const Section& keys, const Mesh& mesh) {
  Maps maps = read_maps(keys, mesh, 0, mapped::count);
  read_start(keys, keys.input().section("time").require<double>("end", at_least(0)), maps);
  maps.is_wall = read_wall(keys, maps);
  constexpr std::array<int, 5> rivals{mapped::velocity, mapped::velocity + 1, mapped::velocity + 2,
                                      mapped::field, mapped::field + 1};
  for (const int map : rivals) {
    if (maps.has_electric_field() && maps.given.at(map)) {
      keys.reject(
          maps.file ? "path" : map_names.at(map),
          fmt::format("the electric field already says what horizontal field enters; remove "
                      "either it or {}",
                      map_names.at(map)));
    }
  }
  return maps;
}

Maps read_magnetogram(const Section& keys, const Mesh& mesh) {
  constexpr int vertical = mapped::field + 2;
  Maps maps = read_maps(keys, mesh, vertical, vertical + 1);
  if (!maps.given[vertical]) {
    keys.reject("path", "give the file the dataset mag_field_z");
  }
  read_start(keys, 0, maps);
  return maps;
}

Vec3 read_horizontal_position(const Section& keys, const Mesh& mesh) {
  const Vec3 middle = 0.5 * (mesh.lower + mesh.upper);
  const auto pair = keys.get("position", std::vector{middle.x, middle.y});
  const auto inside = [&](int axis) {
    return pair.at(axis) >= mesh.lower[axis] && pair.at(axis) <= mesh.upper[axis];
  };
  if (pair.size() != 2 || !inside(0) || !inside(1)) {
    keys.reject("position", "give x and y in cm, between mesh.lower and mesh.upper");
  }
  return {pair[0], pair[1], mesh.lower.z};
}

Maps read_emergence(const Section& keys, const Mesh& mesh) {
  const Emergence tube{.field = keys.require<double>("field"),
                       .radius = keys.require<double>("radius", positive),
                       .twist = keys.get("twist", 0.5),
                       .ring_radius = keys.get("ring_radius", 0.0, at_least(0)),
                       .speed = keys.get("speed", 1e5, positive),
                       .start = keys.get("start", 0.0),
                       .centre = read_horizontal_position(keys, mesh)};
  const Vec3 size = mesh.upper - mesh.lower;
  const double reach = Emergence::edge * tube.radius;
  if (tube.radius < 2 * std::max(mesh.spacing(0), mesh.spacing(2)) || 2 * reach > size.x) {
    keys.reject("radius", "give it in cm, from two cells to a quarter of the box along x");
  }
  if (tube.ring_radius > 0 &&
      (tube.ring_radius <= reach || 2 * (tube.ring_radius + reach) > size.y || !mesh.active(1))) {
    keys.reject(
        "ring_radius",
        "make it more than twice the radius, and the box along y wider than the whole ring; "
        "or leave it out for a straight tube");
  }
  Maps maps{.emergence = tube};
  std::fill_n(maps.given.begin() + mapped::velocity, 3, true);
  std::fill_n(maps.given.begin() + mapped::field, 2, true);
  return maps;
}

}  // namespace lodestone::solar::detail
