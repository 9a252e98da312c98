#include "io/leaves.hpp"

#include <fmt/format.h>

#include "io/corners.hpp"
#include "io/hdf5.hpp"

namespace lodestone::detail {
namespace {

void write_leaf_corners(hid_t file, const Mesh& mesh, const Range& cells, int leaf) {
  const Index extent = cells.extent() + Index{1, 1, 1};
  std::vector<double> values;
  for (std::int64_t n = 0; n < Range{{}, extent}.size(); ++n) {
    const Vec3 corner = corner_at(mesh, cells.begin + unflatten(n, extent));
    values.insert(values.end(), {corner.x, corner.y, corner.z});
  }
  h5::write_dataset(file, corners_of_leaf(leaf),
                    {hsize_t(extent.z), hsize_t(extent.y), hsize_t(extent.x), 3}, values)
      .close();
}

}  // namespace

std::vector<Mesh> meshes_of_levels(const StoredLeaves& blocks) {
  std::vector<Mesh> meshes;
  for (int level = 0;
       level <= std::ranges::max(blocks.leaves, {}, &StoredLeaves::Leaf::level).level; ++level) {
    meshes.push_back(blocks.root.refined(level));
  }
  return meshes;
}

Range stored_box(const StoredLeaves& blocks, int leaf) {
  return Range{{}, blocks.cells}.shifted(along(2, leaf * blocks.cells.z));
}

std::string group_of_leaf(int leaf) { return fmt::format("/data/grid_{:010}", leaf); }
std::string corners_of_leaf(int leaf) {
  return fmt::format("/{}/grid_corners/{}", blocks_group, leaf);
}

void write_leaf_tables(hid_t file, const FileJob& job) {
  const StoredLeaves& blocks = job.blocks;
  const std::vector<Mesh> meshes = meshes_of_levels(blocks);
  const h5::Handle group = h5::create_group(file, blocks_group);
  std::vector<std::int64_t> levels;
  std::vector<double> lower;
  std::vector<double> upper;
  for (const auto& [level, first] : blocks.leaves) {
    levels.push_back(level);
    for (int axis = 0; axis < 3; ++axis) {
      lower.push_back(meshes[level].lower_face(axis, first[axis]));
      upper.push_back(meshes[level].lower_face(axis, first[axis] + blocks.cells[axis]));
    }
  }
  h5::write_dataset(group, "grid_level", {levels.size()}, levels).close();
  h5::write_dataset(group, "grid_lower", {levels.size(), 3}, lower).close();
  h5::write_dataset(group, "grid_upper", {levels.size(), 3}, upper).close();
  if (blocks.root.curved()) {
    h5::create_group(group, "grid_corners").close();
    for (int leaf = 0; const auto& [level, first] : blocks.leaves) {
      write_leaf_corners(file, meshes[level], {first, first + blocks.cells}, leaf++);
    }
  }
}

}  // namespace lodestone::detail
