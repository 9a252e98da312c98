#pragma once

#include <optional>
#include <string>

#include "lodestone/input.hpp"

namespace lodestone::mhd::detail {

struct Settings;

/// What the input says about orbital advection.
struct OrbitSettings {
  OrbitSettings() = default;
  /// Reads the rest of `settings`. Throws an InputError if it is asked for and cannot be had.
  OrbitSettings(const Input& input, const Settings& settings);

  /// Whether a run may use it, if its start allows.
  bool is_possible() const { return has_orbits && obstacle.empty(); }

  bool has_orbits = false;  ///< whether the mesh has rings that gas could orbit along
  bool forced = false;
  std::string obstacle;  ///< why it is off in spite of those
  std::optional<Section> keys;
};

}  // namespace lodestone::mhd::detail
