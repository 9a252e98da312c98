#include "problems/problems.hpp"

#include <algorithm>

namespace lodestone::mhd::detail {

bool is_magnetic(const Input& input) { return input.section("mhd").get("magnetic", true); }

bool has_gas(const Input& input, std::string_view name) {
  return std::ranges::equal(
      input.section("mhd").get<std::string>("eos", "ideal"), name,
      [](unsigned char given, char lower) { return std::tolower(given) == lower; });
}

bool is_isothermal(const Input& input) {
  return has_gas(input, "isothermal") || has_gas(input, local_gas_name);
}

std::string isothermal_remedy(const Input& input) {
  return has_gas(input, local_gas_name)
             ? "mhd.eos is isothermal, so set the keys of [eos.locally_isothermal] instead"
             : "mhd.eos is isothermal, so set eos.isothermal.sound_speed instead";
}

double read_sound_speed(const Input& input) {
  return input.section("eos").section("isothermal").get("sound_speed", 1.0, between(1e-100, 1e100));
}

Vec3 read_field(const Section& keys, const std::string& key, Vec3 fallback) {
  if (is_magnetic(keys.input())) {
    return keys.get(key, fallback);
  }
  if (keys.find<Vec3>(key).value_or(Vec3{}) != Vec3{} && keys.has(key)) {
    keys.reject(key, "mhd.magnetic is false, so leave the field out or make it zero");
  }
  return {};
}

double read_pressure(const Section& keys, const std::string& key, std::optional<double> fallback,
                     Bounds bounds) {
  if (!is_isothermal(keys.input())) {
    return fallback ? keys.get(key, *fallback, bounds) : keys.require<double>(key, bounds);
  }
  if (keys.has(key)) {
    keys.reject(key, isothermal_remedy(keys.input()));
  }
  const double speed = has_gas(keys.input(), local_gas_name) ? 1 : read_sound_speed(keys.input());
  return speed * speed;
}

bool is_whole_turn(const Mesh& mesh) {
  const int azimuth = azimuth_axis(mesh.geometry);
  return mesh.curved() && mesh.active(azimuth) && mesh.periodic(azimuth) &&
         mesh.upper[azimuth] - mesh.lower[azimuth] > two_pi - 1e-3;
}

void require_field(const Section& keys) {
  if (!is_magnetic(keys.input())) {
    keys.reject("name", "this problem needs mhd.magnetic = true");
  }
}

void require_cartesian(const Section& keys) {
  if (read_geometry(keys.input()) != Geometry::cartesian) {
    keys.reject("name", "this problem needs mesh.geometry = \"cartesian\"");
  }
}

}  // namespace lodestone::mhd::detail
