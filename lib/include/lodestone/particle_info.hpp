#pragma once

#include <string>
#include <vector>

#include "lodestone/field_info.hpp"

namespace lodestone {

/// A solver's declaration of one kind of particle. Each has a position and an id.
struct ParticleInfo {
  static constexpr int most_values = 9;
  /// Of one kind, on all ranks together.
  static constexpr double most_particles = 2e9;

  std::string name{};  ///< that of its series of snapshots, and of its table in [particles]
  bool has_velocity = true;
  /// The names and units of the further numbers that each carries.
  std::vector<FieldInfo> values{};

  int columns() const { return (has_velocity ? 7 : 4) + static_cast<int>(values.size()); }
};

}  // namespace lodestone
