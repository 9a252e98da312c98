#include "grid/halo_plan.hpp"

#include <array>

namespace lodestone::detail {
namespace {

using Links = std::vector<Link>;

std::int64_t offset_in(const Range& stored, Index at) {
  const Index n = stored.extent();
  const Index from_start = at - stored.begin;
  return from_start.x + n.x * (from_start.y + std::int64_t{n.y} * from_start.z);
}

bool moves(Link link) { return link.target != link.source; }

/// Calls `visit(target, source)` for each element that the block at `to` takes from the block at
/// `from`. Both ranks walk them in the same order, so messages need no description.
template <class Visit>
void for_each_link(const Decomposition& decomposition, Index to, Index from, Visit visit) {
  const Links xs = decomposition.links(0, to.x, from.x);
  const Links ys = decomposition.links(1, to.y, from.y);
  Links wrapped_xs;
  std::copy_if(xs.begin(), xs.end(), std::back_inserter(wrapped_xs), moves);
  for (const Link z : decomposition.links(2, to.z, from.z)) {
    for (const Link y : ys) {
      const bool own_row = to == from && !moves(y) && !moves(z);
      for (const Link x : own_row ? wrapped_xs : xs) {
        visit(Index{x.target, y.target, z.target}, Index{x.source, y.source, z.source});
      }
    }
  }
}

/// The ranks that give ghosts to the block at `here` or take some from it.
std::vector<int> neighbours(const Decomposition& decomposition, Index here) {
  std::array<std::vector<int>, 3> near;
  for (int axis = 0; axis < 3; ++axis) {
    for (int other = 0; other < decomposition.shape()[axis]; ++other) {
      if (!decomposition.links(axis, here[axis], other).empty() ||
          !decomposition.links(axis, other, here[axis]).empty()) {
        near.at(axis).push_back(other);
      }
    }
  }
  std::vector<int> ranks;
  for (const int z : near[2]) {
    for (const int y : near[1]) {
      for (const int x : near[0]) {
        ranks.push_back(decomposition.rank_at({x, y, z}));
      }
    }
  }
  std::erase(ranks, decomposition.rank_at(here));
  return ranks;
}

/// Ends the message that holds the offsets added since the last one.
void close_message(HaloRoute& route, int rank) {
  const std::int64_t first =
      route.messages.empty() ? 0 : route.messages.back().first + route.messages.back().count;
  if (const std::int64_t count = std::ssize(route.offsets) - first; count > 0) {
    route.messages.push_back({rank, first, count});
  }
}

}  // namespace

HaloPlan plan_halo(const Decomposition& decomposition, int rank) {
  const Index here = decomposition.coordinates(rank);
  const Range stored = decomposition.block(rank).allocated();
  HaloPlan plan;
  for_each_link(decomposition, here, here, [&](Index target, Index source) {
    plan.wrap_to.push_back(offset_in(stored, target));
    plan.wrap_from.push_back(offset_in(stored, source));
  });
  for (const int other : neighbours(decomposition, here)) {
    const Index there = decomposition.coordinates(other);
    for_each_link(decomposition, here, there, [&](Index target, Index /*source*/) {
      plan.receive.offsets.push_back(offset_in(stored, target));
    });
    close_message(plan.receive, other);
    for_each_link(decomposition, there, here, [&](Index /*target*/, Index source) {
      plan.send.offsets.push_back(offset_in(stored, source));
    });
    close_message(plan.send, other);
  }
  return plan;
}

}  // namespace lodestone::detail
