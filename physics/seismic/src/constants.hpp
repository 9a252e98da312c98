#pragma once

#include <array>
#include <numbers>

#include "lodestone/range.hpp"

namespace lodestone::seismic::detail {

inline constexpr double pi = std::numbers::pi;
inline constexpr double degree = pi / 180;
inline constexpr double earth_radius = 6371;  // km

inline constexpr std::array tensor_parts{"xx", "yy", "zz", "yz", "xz", "xy"};

/// 1 on the axes where a part of the stress lies between cells.
constexpr Index stress_stagger(int part) { return part < 3 ? Index{} : stagger(edge(part - 3)); }

/// Where the component (a, b) of a symmetric tensor stands among its parts.
constexpr int component(int a, int b) { return a == b ? a : 6 - a - b; }

}  // namespace lodestone::seismic::detail
