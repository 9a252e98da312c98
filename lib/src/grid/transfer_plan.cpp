#include "grid/transfer_plan.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace lodestone::detail {
namespace {

/// Cells, and the faces that bound them.
Range closed(const Range& cells, Index active) { return {cells.begin, cells.end + active}; }

Index half_of(const Tree& tree) { return halved(tree.block_cells() + Index{1, 1, 1}); }

/// A source block as the target sees it.
struct Source {
  int leaf;
  Range cells;  ///< in the indices of the target
  bool restricts;
  Directions owned = all_directions;
};

/// Sorts transfers by the ranks that they join. Both ranks add a pair's transfers in the same
/// order, so messages need no description.
class TransfersByRank {
 public:
  explicit TransfersByRank(int rank) : rank_(rank) {}

  void add(int from, int to, const Transfer& transfer) {
    if (from == rank_ || to == rank_) {
      (from == to ? local_[to] : (from == rank_ ? send_[to] : receive_[from])).push_back(transfer);
    }
  }

  TransferPlan finish() { return {route_of(local_), route_of(send_), route_of(receive_)}; }

 private:
  using ByRank = std::map<int, std::vector<Transfer>>;

  /// Empties the lists.
  static TransferRoute route_of(ByRank& by_rank) {
    TransferRoute route;
    for (auto& [rank, transfers] : by_rank) {
      const std::int64_t first = route.elements;
      for (Transfer& transfer : transfers) {
        const std::int64_t size = Range{{}, transfer.extent}.size();
        transfer.slot = std::exchange(route.elements, route.elements + size);
        route.largest = std::max(route.largest, size);
      }
      route.messages.push_back({rank, first, route.elements - first});
      if (route.transfers.empty()) {
        route.transfers = std::move(transfers);
      } else {
        route.transfers.insert(route.transfers.end(), transfers.begin(), transfers.end());
      }
    }
    return route;
  }

  int rank_;
  ByRank local_;
  ByRank send_;
  ByRank receive_;
};

/// Plans transfers from the leaves of one tree to those of another, which may be the same.
class PlanBuilder {
 public:
  PlanBuilder(const Tree& sources, const Tree& targets, RankAmong here)
      : sources_(&sources), targets_(&targets), here_(here), transfers_(here.rank) {}

  /// Passes what the source has of `wanted`, a closed box. `reach` is how far beyond its own cells
  /// it may be read.
  void add(const Source& source, int target, const Range& wanted, bool to_coarse_copy = false,
           int reach = 0) {
    const Index active = targets_->active();
    const Range box = closed(source.cells.grown(reach * active), active).intersection(wanted);
    const int from = rank_of_leaf(source.leaf, sources_->size(), here_.ranks);
    const int to = rank_of_leaf(target, targets_->size(), here_.ranks);
    if (box.empty()) {
      return;
    }
    Transfer transfer{box.begin,
                      box.extent(),
                      (source.restricts ? 2 : 1) * (box.begin - source.cells.begin),
                      source.owned,
                      source.restricts,
                      to_coarse_copy};
    transfer.first.block = target - here_.first_leaf(*targets_, to);
    transfer.source.block = source.leaf - here_.first_leaf(*sources_, from);
    transfers_.add(from, to, transfer);
  }

  TransferPlan finish() { return transfers_.finish(); }

 private:
  const Tree* sources_;
  const Tree* targets_;
  RankAmong here_;
  TransfersByRank transfers_;
};

/// The cells of a block at `level` and `at`, in the indices of `target`'s fields or coarse copy.
Range cells_seen_from(const Tree& tree, const Leaf& target, int level, Index at, bool coarse_copy) {
  const Index target_cells = coarse_copy ? half_of(tree) : tree.block_cells();
  const bool finer = level > target.level - (coarse_copy ? 1 : 0);
  const Index cells = finer ? half_of(tree) : tree.block_cells();
  return Range{{}, cells}.shifted(times(at, cells) - times(target.at, target_cells));
}

/// The cells that lie in a direction from a box of `cells`, `depth` deep.
Range cells_towards(Index direction, Index cells, int depth) {
  Range box{{}, cells};
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] != 0) {
      const int first = direction[axis] < 0 ? -depth : cells[axis];
      box = box.with(axis, first, first + depth);
    }
  }
  return box;
}

/// This rank's leaves and all that touch them, in order.
std::vector<int> leaves_in_reach(const Tree& tree, RankAmong here) {
  std::vector<bool> reached(static_cast<std::size_t>(tree.size()), here.ranks == 1);
  for (int leaf = here.first_leaf(tree); here.ranks > 1 && leaf < here.end_leaf(tree); ++leaf) {
    reached[leaf] = true;
    for (const Neighbour& other : tree.neighbours(leaf)) {
      reached[other.leaf] = true;
    }
  }
  std::vector<int> leaves;
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    if (reached[leaf]) {
      leaves.push_back(leaf);
    }
  }
  return leaves;
}

/// Plans the transfers between the blocks of one tree.
class NeighbourPlanner {
 public:
  NeighbourPlanner(const Tree& tree, RankAmong here) : tree_(&tree), builder_(tree, tree, here) {}

  /// From the neighbours of `coarsest` and finer levels.
  void add_fields(int leaf, const std::vector<Neighbour>& neighbours, int layers, int coarsest) {
    const Range wanted =
        closed(Range{{}, tree_->block_cells()}.grown(layers * tree_->active()), tree_->active());
    for (const Neighbour& other : neighbours) {
      if (other.level >= coarsest) {
        builder_.add(source(leaf, other, false), leaf, wanted);
      }
    }
  }

  /// All that the interpolation of `coarse_cells` reads.
  void add_coarse_copy(int leaf, std::vector<Neighbour> neighbours, std::vector<Range> coarse_cells,
                       int depth) {
    const Leaf& own = (*tree_)[leaf];
    const Index active = tree_->active();
    neighbours.push_back({leaf, {}, own.level, own.at});
    std::ranges::stable_sort(coarse_cells, std::greater(), &Range::size);
    for (const Neighbour& other : neighbours) {
      if (other.level < own.level && !other.repeated) {
        builder_.add(source(leaf, other, true), leaf,
                     closed(Range{{}, half_of(*tree_)}.grown((depth + 1) * active), active), true);
      } else if (other.level == own.level) {
        add_margins(source(leaf, other, true), leaf, coarse_cells);
      }
    }
  }

  TransferPlan finish() { return builder_.finish(); }

 private:
  Source source(int leaf, const Neighbour& other, bool coarse_copy) const {
    const Leaf& own = (*tree_)[leaf];
    return {other.leaf, cells_seen_from(*tree_, own, other.level, other.at, coarse_copy),
            coarse_copy ? other.level == own.level : other.level > own.level,
            tree_->owned_parts(other.leaf)};
  }

  /// A block of the same level gives only the cells that touch those which are interpolated.
  void add_margins(const Source& from, int leaf, const std::vector<Range>& coarse_cells) {
    std::vector<Range> added;
    for (const Range& cells : coarse_cells) {
      const Range margin = cells.grown(tree_->active()).intersection(from.cells);
      const auto holds_it = [&](const Range& box) { return box.intersection(margin) == margin; };
      if (!margin.empty() && std::ranges::none_of(added, holds_it)) {
        builder_.add(from, leaf, closed(added.emplace_back(margin), tree_->active()), true);
      }
    }
  }

  const Tree* tree_;
  PlanBuilder builder_;
};

/// For each axis, whether the block's lower and upper sides have a face or an edge on a finer one.
std::array<std::array<bool, 2>, 3> sides_on_finer(const Tree& tree, int leaf) {
  std::vector<Neighbour> finer = tree.neighbours(leaf);
  std::erase_if(finer, [&](const Neighbour& other) { return other.level <= tree[leaf].level; });
  std::array<std::array<bool, 2>, 3> sides{};
  for (const int axes : {1, 2}) {
    for (const Neighbour& other : finer) {
      bool* chosen = nullptr;
      for (int axis = 0; axis < 3 && dot(other.direction, other.direction) == axes; ++axis) {
        if (other.direction[axis] != 0 && (chosen == nullptr || !*chosen)) {
          chosen = &sides.at(axis).at(other.direction[axis] > 0 ? 1 : 0);
        }
      }
      if (chosen != nullptr) {
        *chosen = true;
      }
    }
  }
  return sides;
}

/// A block that has split takes its parent's values, and the faces of neighbours that were already
/// as fine. Returns the directions that had no such neighbour.
Directions plan_child(const Tree& old, const Leaf& child, int number, PlanBuilder& builder) {
  const Index active = old.active();
  const Index parent = halved(child.at);
  builder.add({old.find(child.level - 1, parent),
               cells_seen_from(old, child, child.level - 1, parent, true), false},
              number, closed(Range{{}, half_of(old)}.grown(active), active), true, 1);
  Directions interpolated = all_directions;
  for (int n = 0; n < direction_count; ++n) {
    const Index at = child.at + direction_number(n);
    if (const int other = old.find(child.level, at); other >= 0) {
      builder.add({other, cells_seen_from(old, child, child.level, at, false), false}, number,
                  closed({{}, old.block_cells()}, active));
      interpolated &= ~(1U << n);
    }
  }
  return interpolated;
}

}  // namespace

Range coarse_copy_range(const Block& block) {
  const Range cells{{}, halved(block.cells + Index{1, 1, 1})};
  return closed(cells.grown(block.margin(block.ghosts.x / 2 + 1)), block.margin(1))
      .in_blocks_of(block.interior());
}

FillPlan plan_ghosts(const Tree& tree, int layers, RankAmong here) {
  NeighbourPlanner planner(tree, here);
  ProlongationPlan prolongation;
  for (const int leaf : leaves_in_reach(tree, here)) {
    const std::vector<Neighbour>& neighbours = tree.neighbours(leaf);
    planner.add_fields(leaf, neighbours, layers, tree[leaf].level);
    std::vector<Range> coarse_cells;
    Directions interpolated = tree.walls(tree[leaf]);
    for (const Neighbour& other : neighbours) {
      if (other.level < tree[leaf].level) {
        coarse_cells.push_back(cells_towards(other.direction, half_of(tree), layers / 2));
        interpolated |= only(other.direction);
      }
    }
    if (!coarse_cells.empty()) {
      planner.add_coarse_copy(leaf, neighbours, coarse_cells, layers / 2);
    }
    if (leaf >= here.first_leaf(tree) && leaf < here.end_leaf(tree)) {
      for (const Range& cells : coarse_cells) {
        prolongation.coarse_cells.push_back(cells.in_block(leaf - here.first_leaf(tree)));
      }
      prolongation.interpolated.push_back(interpolated);
    }
  }
  return {planner.finish(), prolongation};
}

TransferPlan plan_level_faces(const Tree& tree, RankAmong here) {
  NeighbourPlanner planner(tree, here);
  for (const int leaf : leaves_in_reach(tree, here)) {
    if (tree[leaf].level < tree.finest_level()) {
      planner.add_fields(leaf, tree.neighbours(leaf), 0, tree[leaf].level + 1);
    }
  }
  return planner.finish();
}

std::vector<Range> boxes_beside_finer(const Tree& tree, RankAmong here) {
  std::vector<Range> boxes;
  for (int leaf = here.first_leaf(tree); leaf < here.end_leaf(tree); ++leaf) {
    if (tree[leaf].level == tree.finest_level()) {
      continue;
    }
    const auto sides = sides_on_finer(tree, leaf);
    Range rest =
        closed({{}, tree.block_cells()}, tree.active()).in_block(leaf - here.first_leaf(tree));
    for (int axis = 2; axis >= 0; --axis) {
      if (sides.at(axis)[0]) {
        boxes.push_back(rest.with(axis, 0, 1));
        rest.begin[axis] = 1;
      }
      if (const int end = rest.end[axis]; sides.at(axis)[1]) {
        rest.end[axis] -= 2;  // the last cells, and their upper faces
        boxes.push_back(rest.with(axis, rest.end[axis], end));
      }
    }
  }
  return boxes;
}

FillPlan plan_regrid(const Tree& old, const Tree& next, RankAmong here) {
  PlanBuilder builder(old, next, here);
  ProlongationPlan prolongation;
  const Range whole = closed({{}, next.block_cells()}, next.active());
  for (int number = 0; number < next.size(); ++number) {
    const Leaf& leaf = next[number];
    const int holder = old.find_holder(leaf.level, leaf.at);
    Directions interpolated = 0;
    if (holder < 0) {
      for (const Index child : old.children(leaf.at)) {
        builder.add({old.find(leaf.level + 1, child),
                     cells_seen_from(old, leaf, leaf.level + 1, child, false), true},
                    number, whole);
      }
    } else if (old[holder].level == leaf.level) {
      builder.add({holder, {{}, old.block_cells()}, false}, number, whole);
    } else {
      interpolated = plan_child(old, leaf, number, builder);
    }
    if (number >= here.first_leaf(next) && number < here.end_leaf(next)) {
      if (interpolated != 0) {
        prolongation.coarse_cells.push_back(
            Range{{}, half_of(next)}.in_block(number - here.first_leaf(next)));
      }
      prolongation.interpolated.push_back(interpolated);
    }
  }
  return {builder.finish(), prolongation};
}

TransferPlan plan_uniform(const Tree& tree, int level, const std::vector<Range>& boxes,
                          RankAmong here, bool reversed) {
  TransfersByRank transfers(here.rank);
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    const auto enlarges = static_cast<std::uint8_t>(level - tree[leaf].level);
    const Range cells = tree.cells_at(tree[leaf], level);
    const int holder = rank_of_leaf(leaf, tree.size(), here.ranks);
    const bool own = holder == here.rank;
    for (int rank = own ? 0 : here.rank; rank < (own ? here.ranks : here.rank + 1); ++rank) {
      if (const Range box = cells.intersection(boxes[rank]); !box.empty()) {
        const Index in_leaf =
            box.begin - cells.begin + Index{.block = leaf - here.first_leaf(tree, holder)};
        transfers.add(reversed ? rank : holder, reversed ? holder : rank,
                      {reversed ? in_leaf : box.begin, box.extent() + tree.active(),
                       reversed ? box.begin : in_leaf, all_directions, false, false, enlarges});
      }
    }
  }
  return transfers.finish();
}

TransferPlan plan_rings(const std::vector<PlacedBlock>& blocks, Index last_faces, int axis,
                        int depth, int rank) {
  std::map<std::array<int, 3>, std::vector<PlacedBlock>> rings;
  for (const PlacedBlock& block : blocks) {
    rings[{block.level, block.cells.begin.x, block.cells.begin[3 - axis]}].push_back(block);
  }
  TransfersByRank transfers(rank);
  for (auto& [place, ring] : rings) {
    std::ranges::sort(ring, {}, [axis](const PlacedBlock& one) { return one.cells.begin[axis]; });
    const int period = ring.back().cells.end[axis];
    for (const PlacedBlock& target : ring) {
      const int end = target.cells.end[axis] + depth;
      for (int next = target.cells.begin[axis] - depth; next < end;) {
        const int inside = (next % period + period) % period;
        const PlacedBlock& source = *std::ranges::upper_bound(
            ring, inside, {}, [axis](const PlacedBlock& one) { return one.cells.end[axis]; });
        Index extent = target.cells.extent() + last_faces;
        extent[axis] = std::min(source.cells.end[axis] - inside, end - next);
        transfers.add(
            source.rank, target.rank,
            {along(axis, next - target.cells.begin[axis]) + Index{.block = target.number}, extent,
             along(axis, inside - source.cells.begin[axis]) + Index{.block = source.number},
             all_directions, false, false});
        next += extent[axis];
      }
    }
  }
  return transfers.finish();
}

}  // namespace lodestone::detail
