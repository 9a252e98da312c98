#pragma once

// A snapshot of particles has a list for each quantity at its root. The groups that Gadget's format
// adds let yt open it.

#include <hdf5.h>

#include "io/file_job.hpp"

namespace lodestone::detail {

inline const std::string yt_particle_group = "PartType1";

/// yt takes the particles to lie in a cube with a corner at 0, so it sees them from this origin.
struct BoundingCube {
  Vec3 origin;
  double side;
};

BoundingCube cube_round(const Mesh& mesh);

void create_particle_layout(hid_t file, const FileJob& job);

}  // namespace lodestone::detail
