#pragma once

#include <filesystem>
#include <functional>

#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// Unlike that of the snapshots, so that a pattern for those leaves it out.
inline constexpr const char* corners_suffix = ".corners.hdf5";

/// Writes the Cartesian corners of a curved grid's cells, as the dataset `corners` shaped
/// (z, y, x, 3). A single cell along an angle is drawn as a thin wedge.
void write_corners(const Mesh& grid, const std::filesystem::path& path);

/// The same file for a body-fitted grid.
void write_corners(Index cells, const std::function<Vec3(Index)>& corner,
                   const std::filesystem::path& path);

}  // namespace lodestone::detail
