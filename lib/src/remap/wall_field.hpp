#pragma once

#include <filesystem>
#include <string>

#include "remap/remap.hpp"

namespace lodestone::detail {

/// Which ends of `axis` are reflecting walls that a field does not cross, judged by its normal
/// component in the two layers of cells beside them. A solver may treat such a wall in another way
/// than one that the least trace of field crosses, so its faces must get exact zeros. `dataset` has
/// the cells of `mesh`, and may repeat each value over `thickness` layers.
ClosedEnds find_closed_walls(const std::filesystem::path& path, const std::string& dataset,
                             const Mesh& mesh, int axis, int thickness);

}  // namespace lodestone::detail
