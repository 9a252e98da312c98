#include "discs/orbit_settings.hpp"

#include "discs/local_gas.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {
namespace {

bool has_rings(const Settings& settings) {
  const Mesh& mesh = settings.mesh;
  const int azimuth = azimuth_axis(mesh.geometry);
  const bool orbits = mesh.curved()
                          ? settings.gravity.potentials.size() > settings.gravity.count_changing()
                          : settings.frame.shear != 0;
  return orbits && mesh.active(0) && mesh.active(azimuth) && mesh.periodic(azimuth) &&
         !mesh.stretched(azimuth);
}

/// Gas that slides by several cells in a step would jump over whatever stands still in its way.
std::string find_standing_feature(const Settings& settings) {
  const int azimuth = azimuth_axis(settings.mesh.geometry);
  const auto varies = [azimuth](const auto& module) { return module.host().varies_along(azimuth); };
  const auto wall_varies = [&](const auto& named) { return varies(named.second); };
  const LocallyIsothermalGas* gas = settings.local_gas();
  const std::vector<std::pair<bool, const char*>> features{
      {settings.gravity.count_changing() > 0, "a potential that changes"},
      {std::ranges::any_of(settings.sources, varies), "a source"},
      {std::ranges::any_of(settings.resets, varies), "a reset"},
      {std::ranges::any_of(settings.relaxations, varies), "a relaxation"},
      {std::ranges::any_of(settings.boundaries, wall_varies), "a boundary module"},
      {gas != nullptr && gas->varies_along(azimuth), "the sound speed"},
      {settings.driving.has_value(), "the driving"}};
  const auto found = std::ranges::find(features, true, &std::pair<bool, const char*>::first);
  return found == features.end() ? "" : std::string(found->second) + " may vary along the azimuth";
}

}  // namespace

OrbitSettings::OrbitSettings(const Input& input, const Settings& settings)
    : has_orbits(has_rings(settings)), keys(input.section("mhd")) {
  const char* const key = "orbital_advection";
  const std::optional<bool> wanted = keys->find<bool>(key);
  forced = wanted.value_or(false);
  if (forced && !has_orbits) {
    keys->reject(key,
                 "it needs cells along x and along a periodic, unstretched azimuth, and orbits: "
                 "frame.shear, or a curved mesh with gravity.potentials; leave it out");
  }
  if (!wanted.value_or(true)) {
    obstacle = "mhd.orbital_advection is false";
  } else if (settings.sets_wall_edges()) {
    obstacle = "a boundary module sets the electric field";
  } else if (!forced) {
    obstacle = find_standing_feature(settings);
  }
  if (forced && !obstacle.empty()) {
    keys->reject(key, "it cannot be used, since " + obstacle + "; leave it out");
  }
}

}  // namespace lodestone::mhd::detail
