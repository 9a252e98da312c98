#pragma once

#include <filesystem>

#include "lodestone/mesh.hpp"

namespace lodestone::detail {

inline constexpr const char* corners_suffix = ".corners.h5";

/// Writes the Cartesian corners of a curved grid's cells, as the dataset `corners` shaped
/// (z, y, x, 3). A single cell along an angle is drawn as a thin wedge.
void write_corners(const Mesh& grid, const std::filesystem::path& path);

}  // namespace lodestone::detail
