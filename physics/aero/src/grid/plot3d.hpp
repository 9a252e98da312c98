#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lodestone/range.hpp"

namespace lodestone::aero::detail {

struct Plot3d {
  Index points;               ///< a plane grid has one along y, and lies in the x-z plane
  std::vector<Vec3> corners;  ///< with x fastest
};

/// One block in two or three dimensions, as text or as little-endian binary with or without
/// Fortran's record marks. Throws an InputError that begins with the line or byte at fault.
Plot3d parse_plot3d(std::string_view bytes);

}  // namespace lodestone::aero::detail
