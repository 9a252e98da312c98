#pragma once

// The Cartesian corners of a grid's cells, as the dataset `corners` shaped (z, y, x, 3), in a file
// that all snapshots of a series on that grid share.

#include <filesystem>
#include <functional>
#include <string>

#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// The file for a series' grid, counted from 1: a restart may change how a series is sliced or
/// coarsened. It ends unlike the snapshots, so that a pattern for those leaves it out.
std::string corners_name(const std::string& series, std::int64_t number);

/// Returns the name of the series' file that holds these corners, and writes it if there is none.
std::string provide_corners(const std::filesystem::path& directory, const std::string& series,
                            Index cells, const std::function<Vec3(Index)>& corner);

/// The same for a curved grid. A single cell along an angle is drawn as a thin wedge.
std::string provide_corners(const std::filesystem::path& directory, const std::string& series,
                            const Mesh& grid);

/// Where the lower corner of a cell lies in Cartesian space. A collapsed angle becomes a thin
/// wedge.
Vec3 corner_at(const Mesh& grid, Index at);

}  // namespace lodestone::detail
