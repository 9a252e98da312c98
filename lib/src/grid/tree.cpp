#include "grid/tree.hpp"

#include <algorithm>
#include <numeric>

namespace lodestone::detail {
namespace {

std::uint64_t key_of(int level, Index at) {
  auto key = static_cast<std::uint64_t>(level);
  for (int axis = 0; axis < 3; ++axis) {
    key = key * Tree::most_across + static_cast<std::uint64_t>(at[axis]);
  }
  return key;
}

/// The order of the numbers that interleave the bits of z, y and x.
bool precedes_on_curve(const Leaf& a, const Leaf& b) {
  int deciding = 2;
  for (int axis = 1; axis >= 0; --axis) {
    const int so_far = a.at[deciding] ^ b.at[deciding];
    const int here = a.at[axis] ^ b.at[axis];
    deciding = so_far < here && so_far < (so_far ^ here) ? axis : deciding;
  }
  return a.at[deciding] < b.at[deciding];
}

/// Whether a block in `direction` touches the face, edge or corner that lies towards `part`.
bool touches(Index direction, Index part) {
  return (direction.x == 0 || direction.x == part.x) &&
         (direction.y == 0 || direction.y == part.y) && (direction.z == 0 || direction.z == part.z);
}

/// For each direction, the parts of a block that another there touches.
const std::array<Directions, direction_count> parts_touched = [] {
  std::array<Directions, direction_count> parts{};
  for (int n = 0; n < direction_count; ++n) {
    for (int part = 0; part < direction_count; ++part) {
      parts.at(n) |= touches(direction_number(n), direction_number(part)) ? 1U << part : 0;
    }
  }
  return parts;
}();

/// Whether a child of the block in `direction` lies on the side that faces back.
bool faces_back(Index child, Index direction) {
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] != 0 && (child[axis] & 1) != (direction[axis] < 0 ? 1 : 0)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Tree::Tree(const Mesh& mesh, Index cells) : cells_(cells) {
  for (int axis = 0; axis < 3; ++axis) {
    roots_[axis] = mesh.cells[axis] / cells[axis];
    active_[axis] = mesh.active(axis) ? 1 : 0;
    periodic_[axis] = mesh.active(axis) && mesh.periodic(axis);
  }
  for (std::int64_t n = 0; n < Range{{}, roots_}.size(); ++n) {
    leaves_.push_back({0, unflatten(n, roots_)});
  }
  std::ranges::sort(leaves_, precedes_on_curve);
  index_leaves();
}

Tree::Tree(const Tree& shape, std::vector<Leaf> leaves)
    : cells_(shape.cells_),
      roots_(shape.roots_),
      active_(shape.active_),
      periodic_(shape.periodic_),
      leaves_(std::move(leaves)) {
  index_leaves();
}

Tree Tree::with(std::vector<Leaf> leaves) const { return {*this, std::move(leaves)}; }

void Tree::index_leaves() {
  numbers_.reserve(leaves_.size());
  neighbours_.resize(leaves_.size());
  owned_parts_.resize(leaves_.size());
  for (int number = 0; const Leaf& leaf : leaves_) {
    numbers_[key_of(leaf.level, leaf.at)] = number++;
    finest_level_ = std::max(finest_level_, leaf.level);
  }
}

Range Tree::cells_of(const Leaf& leaf) const {
  return Range{{}, cells_}.shifted(times(leaf.at, cells_));
}

Range Tree::cells_at(const Leaf& leaf, int level) const {
  const Index extent = cells_ + ((1 << (level - leaf.level)) - 1) * times(cells_, active_);
  return Range{{}, extent}.shifted(times(leaf.at, extent));
}

bool Tree::is_beyond_wall(int level, Index at) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic_[axis] && (at[axis] < 0 || at[axis] >= roots_[axis] << level * active_[axis])) {
      return true;
    }
  }
  return false;
}

int Tree::find(int level, Index at) const {
  if (level < 0 || level > finest_level_ || is_beyond_wall(level, at)) {
    return -1;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int across = roots_[axis] << level;
    at[axis] += at[axis] < 0 ? across : (at[axis] >= across ? -across : 0);
  }
  const auto found = numbers_.find(key_of(level, at));
  return found == numbers_.end() ? -1 : found->second;
}

int Tree::find_holder(int level, Index at) const {
  const int own = find(level, at);
  return own >= 0 || level <= 0 ? own : find_holder(level - 1, halved(at));
}

std::vector<Index> Tree::children(Index at) const {
  const Index extent = Index{1, 1, 1} + active_;
  std::vector<Index> all;
  for (int n = 0; n < Range{{}, extent}.size(); ++n) {
    all.push_back(2 * at + unflatten(n, extent));
  }
  return all;
}

const std::vector<Neighbour>& Tree::neighbours(int leaf) const {
  std::vector<Neighbour>& known = neighbours_[leaf];
  return known.empty() ? known = find_neighbours(leaf) : known;
}

std::vector<Neighbour> Tree::find_neighbours(int leaf) const {
  const Leaf& own = leaves_[leaf];
  std::vector<Neighbour> all;
  all.reserve(direction_count);
  for (int n = 0; n < direction_count; ++n) {
    const Index direction = direction_number(n);
    const Index at = own.at + direction;
    if (direction == Index{} || is_beyond_wall(own.level, at)) {
      continue;
    }
    if (const int same = find(own.level, at); same >= 0) {
      all.push_back({same, direction, own.level, at});
    } else if (const int coarser = find(own.level - 1, halved(at)); coarser >= 0) {
      all.push_back({coarser, direction, own.level - 1, halved(at),
                     halved(at) - halved(own.at) != direction});
    } else {
      for (const Index child : children(at)) {
        if (faces_back(child, direction)) {
          all.push_back({find(own.level + 1, child), direction, own.level + 1, child});
        }
      }
    }
  }
  return all;
}

Directions Tree::walls(const Leaf& leaf) const {
  Directions found = 0;
  for (int n = 0; n < direction_count; ++n) {
    found |= is_beyond_wall(leaf.level, leaf.at + direction_number(n)) ? 1U << n : 0;
  }
  return found;
}

Directions Tree::owned_parts(int leaf) const {
  const int level = leaves_[leaf].level;
  Directions& owned = owned_parts_[leaf];
  if (owned != 0) {
    return owned;
  }
  owned = all_directions;
  for (const Neighbour& other : neighbours(leaf)) {
    const int number = 13 + dot(other.direction, {1, 3, 9});
    if (other.level > level || (other.level == level && number > 13)) {
      owned &= ~parts_touched.at(number);
    }
  }
  return owned;
}

void Tree::spread_splits(std::vector<Wish>& wishes) const {
  std::vector<int> waiting(leaves_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::erase_if(waiting, [&](int leaf) { return wishes[leaf] != Wish::split; });
  while (!waiting.empty()) {
    const int leaf = waiting.back();
    waiting.pop_back();
    for (const Neighbour& other : neighbours(leaf)) {
      if (other.level < leaves_[leaf].level && wishes[other.leaf] != Wish::split) {
        wishes[other.leaf] = Wish::split;
        waiting.push_back(other.leaf);
      }
    }
  }
}

bool Tree::siblings_merge(int first, const std::vector<Wish>& wishes) const {
  const Leaf& eldest = leaves_[first];
  const int end = first + (1 << dot(active_, {1, 1, 1}));
  if (eldest.level == 0 || eldest.at != 2 * halved(eldest.at) || end > size()) {
    return false;
  }
  for (int leaf = first; leaf < end; ++leaf) {
    if (wishes[leaf] != Wish::merge || leaves_[leaf].level != eldest.level) {
      return false;
    }
  }
  const auto will_be_finer = [&](const Neighbour& other) {
    return other.level + (wishes[other.leaf] == Wish::split ? 1 : 0) > eldest.level;
  };
  for (int leaf = first; leaf < end; ++leaf) {
    if (std::ranges::any_of(neighbours(leaf), will_be_finer)) {
      return false;
    }
  }
  return true;
}

std::vector<Leaf> Tree::adapted(std::vector<Wish> wishes) const {
  spread_splits(wishes);
  std::vector<Leaf> next;
  for (int leaf = 0; leaf < size(); ++leaf) {
    const Leaf& own = leaves_[leaf];
    if (wishes[leaf] == Wish::split) {
      for (const Index child : children(own.at)) {
        next.push_back({own.level + 1, child});
      }
    } else if (siblings_merge(leaf, wishes)) {
      next.push_back({own.level - 1, halved(own.at)});
      leaf += (1 << dot(active_, {1, 1, 1})) - 1;
    } else {
      next.push_back(own);
    }
  }
  return next;
}

Tree Tree::without_finest_level() const {
  std::vector<Wish> wishes(leaves_.size());
  std::ranges::transform(leaves_, wishes.begin(), [&](const Leaf& leaf) {
    return leaf.level == finest_level_ ? Wish::merge : Wish::stay;
  });
  return with(adapted(wishes));
}

bool Tree::has_same(std::span<const Leaf> leaves) const {
  return std::ranges::equal(leaves_, leaves, [](const Leaf& a, const Leaf& b) {
    return a.level == b.level && a.at == b.at;
  });
}

}  // namespace lodestone::detail
