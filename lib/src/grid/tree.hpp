#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "lodestone/block.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// A block of the mesh that is not divided further.
struct Leaf {
  int level = 0;
  Index at;  ///< among the blocks that would cover the mesh at this level
  /// The checks in a row at which it could have merged with its siblings.
  int calm_checks = 0;
};

/// A set of the 27 directions from a block, in which each part of a direction is -1, 0 or 1.
using Directions = std::uint32_t;

inline constexpr int direction_count = 27;
inline constexpr Directions all_directions = (1U << direction_count) - 1;

constexpr Index direction_number(int n) { return {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1}; }
constexpr Directions only(Index direction) {
  return 1U << (13 + direction.x + 3 * direction.y + 9 * direction.z);
}
constexpr bool has(Directions set, Index direction) { return (set & only(direction)) != 0; }

/// A leaf that touches another across a face, an edge or a corner.
struct Neighbour {
  int leaf;
  Index direction;
  int level;
  Index at;  ///< as the other sees it, and so beyond the mesh across a periodic end
  /// True for a coarser leaf that lies in a simpler direction too, and has been listed there.
  bool repeated = false;
};

/// What should become of a leaf.
enum class Wish : std::int8_t { merge = -1, stay = 0, split = 1 };

/// Blocks of one shape that cover a mesh, in order along a Morton curve. A block splits in two
/// along each active axis, and blocks that touch differ by at most one level. Every rank holds the
/// whole tree.
class Tree {
 public:
  /// No level has more blocks than this along an axis.
  static constexpr int most_across = 1 << 20;

  /// The blocks of the root level, each of `cells`.
  Tree(const Mesh& mesh, Index cells);
  /// The same mesh and shape with other leaves, which are in order.
  Tree with(std::vector<Leaf> leaves) const;

  int size() const { return static_cast<int>(leaves_.size()); }
  const std::vector<Leaf>& leaves() const { return leaves_; }
  const Leaf& operator[](int leaf) const { return leaves_[leaf]; }
  Index block_cells() const { return cells_; }
  /// 1 on the axes along which blocks split, and 0 on the collapsed ones.
  Index active() const { return active_; }
  int finest_level() const { return finest_level_; }
  double cell_count() const { return static_cast<double>(Range{{}, cells_}.size()) * size(); }

  /// The leaf's cells, among those of its level.
  Range cells_of(const Leaf& leaf) const;
  /// The same place among the cells of a level that is no coarser.
  Range cells_at(const Leaf& leaf, int level) const;
  /// The leaf that is this block, or a periodic image of it; -1 if there is none.
  int find(int level, Index at) const;
  /// The leaf that is this block, or else its parent or a further ancestor; -1 if there is none.
  int find_holder(int level, Index at) const;
  /// The children of a block, x fastest.
  std::vector<Index> children(Index at) const;

  const std::vector<Neighbour>& neighbours(int leaf) const;
  /// The directions in which a leaf has a wall, or a collapsed axis.
  Directions walls(const Leaf& leaf) const;
  /// The leaf's faces, edges and interior, by their direction, whose values it owns. Of the leaves
  /// that share one, the finest owns it, and of those the uppermost.
  Directions owned_parts(int leaf) const;

  /// The leaves once each has its wish, as far as the balance allows: a split forces coarser
  /// neighbours to split, and siblings merge only if all wish it and no finer leaf would touch.
  std::vector<Leaf> adapted(std::vector<Wish> wishes) const;
  /// The tree with all leaves of the finest level merged.
  Tree without_finest_level() const;
  /// Whether `leaves` are this tree's own, whatever their calm checks.
  bool has_same(std::span<const Leaf> leaves) const;
  void set_calm_checks(int leaf, int count) { leaves_[leaf].calm_checks = count; }

 private:
  Tree(const Tree& shape, std::vector<Leaf> leaves);

  std::vector<Neighbour> find_neighbours(int leaf) const;
  bool is_beyond_wall(int level, Index at) const;
  void index_leaves();
  void spread_splits(std::vector<Wish>& wishes) const;
  bool siblings_merge(int first, const std::vector<Wish>& wishes) const;

  Index cells_;
  Index roots_;  ///< the blocks along each axis at level 0
  Index active_;
  Triple<bool> periodic_;
  std::vector<Leaf> leaves_;
  std::unordered_map<std::uint64_t, int> numbers_;
  int finest_level_ = 0;
  // Each leaf's is worked out when it is first asked for.
  mutable std::vector<std::vector<Neighbour>> neighbours_;
  mutable std::vector<Directions> owned_parts_;
};

/// The rank that holds a leaf. The ranks take even shares of the curve, as Communicator::share_of.
constexpr int rank_of_leaf(int leaf, int leaves, int ranks) {
  return static_cast<int>(((leaf + std::int64_t{1}) * ranks - 1) / leaves);
}

/// Each part times the same part of the other.
constexpr Index times(Index a, Index b) { return {a.x * b.x, a.y * b.y, a.z * b.z, a.block}; }

/// The index at the next coarser level, for negative ones too.
constexpr Index halved(Index at) { return {at.x >> 1, at.y >> 1, at.z >> 1, at.block}; }

}  // namespace lodestone::detail
