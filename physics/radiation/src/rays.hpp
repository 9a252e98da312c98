#pragma once

// A ray reaches a corner from the level of corners before it. On the way it may pierce vertical
// cell faces, where the medium is sampled too. So the intensities of a level depend only on those
// of the level before: the periodic edge needs no iteration, and a whole level is one wavefront.

#include <vector>

#include "lodestone/block.hpp"
#include "lodestone/radiation/transfer.hpp"

namespace lodestone::radiation::detail {

/// Each ray makes the first cosine with one axis, and the second with the other two.
inline constexpr double steep_cosine = 0.8819171036881969;  // sqrt(7) / 3
inline constexpr double shallow_cosine = 1.0 / 3;

/// A point where a ray pierces a cell face, relative to the corner where the ray ends.
struct Crossing {
  Index corner;  ///< the lowest corner of the face
  Index side_a;  ///< from there to the next corner, or nothing if the point does not need it
  Index side_b;
  double share_a;  ///< of the way along that side
  double share_b;
  double length;  ///< from here to the next crossing, or to the end
};

/// In the order of travel. The first lies on the level before.
std::vector<Crossing> trace_back(const Block& block, Vec3 direction);

/// How many corners sideways any ray reaches.
int sideways_reach(const Block& block);

}  // namespace lodestone::radiation::detail
