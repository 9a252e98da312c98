#pragma once

// The blocks of a refined mesh in a snapshot.

#include <hdf5.h>

#include "io/file_job.hpp"

namespace lodestone::detail {

inline const std::string blocks_group = "blocks";

/// The mesh at each level, up to the finest that is stored.
std::vector<Mesh> meshes_of_levels(const StoredLeaves& blocks);

/// Where a leaf lies in the datasets of the blocks.
Range stored_box(const StoredLeaves& blocks, int leaf);

/// Such as "/data/grid_0000000012". Each field of that leaf is a dataset in this group.
std::string group_of_leaf(int leaf);
/// The dataset of a leaf's Cartesian corners, on a curved mesh.
std::string corners_of_leaf(int leaf);

/// Makes the group of the blocks, with their levels and places.
void write_leaf_tables(hid_t file, const FileJob& job);

/// Draws the finest data in the plane of the job's picture, with the outlines of the blocks.
void draw_leaves(const FileJob& job);

}  // namespace lodestone::detail
