#pragma once

#include <numbers>

namespace lodestone::seismic::detail {

inline constexpr double pi = std::numbers::pi;
inline constexpr double degree = pi / 180;
inline constexpr double earth_radius = 6371;  // km

/// Where the component (a, b) of a symmetric tensor stands in the order xx, yy, zz, yz, xz, xy.
constexpr int component(int a, int b) { return a == b ? a : 6 - a - b; }

}  // namespace lodestone::seismic::detail
