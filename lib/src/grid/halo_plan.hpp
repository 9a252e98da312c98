#pragma once

#include <cstdint>
#include <vector>

#include "grid/decomposition.hpp"

namespace lodestone::detail {

/// The elements that travel to or from one other rank.
struct Message {
  int rank;
  std::int64_t first;
  std::int64_t count;
};

/// Offsets within a field of the elements that travel one way, grouped by the other rank.
struct HaloRoute {
  std::vector<Message> messages;
  std::vector<std::int64_t> offsets;
};

/// Where each ghost element comes from. Faces, edges and corners travel together, in one message
/// for each neighbouring rank.
struct HaloPlan {
  HaloRoute send;
  HaloRoute receive;
  /// Periodic images of the block's own elements.
  std::vector<std::int64_t> wrap_from;
  std::vector<std::int64_t> wrap_to;
};

HaloPlan plan_halo(const Decomposition& decomposition, int rank);

}  // namespace lodestone::detail
