#pragma once

#include <optional>
#include <vector>

#include "lodestone/mesh.hpp"

namespace lodestone::mhd::detail {

/// The keys of turbulent driving.
struct DrivingSettings {
  double acceleration;
  std::optional<double> power;  ///< per mass; it scales the acceleration anew in each step
  double correlation_time;
  std::vector<Index> waves;  ///< wavelengths across the box, in order of x
  int highest;
  double solenoidal_share;
  std::int64_t seed;
};

std::optional<DrivingSettings> read_driving(const Input& input, const Mesh& mesh);

}  // namespace lodestone::mhd::detail
