#pragma once

#include <numbers>

#include "lodestone/mhd/modules.hpp"

namespace lodestone::mhd::detail {

using Problems = Registry<std::unique_ptr<Problem>>;

inline constexpr double two_pi = 2 * std::numbers::pi;

void add_shock_tube(Problems& problems);
void add_waves(Problems& problems);
void add_orszag_tang(Problems& problems);
void add_round_problems(Problems& problems);
void add_from_file(Problems& problems);

}  // namespace lodestone::mhd::detail
