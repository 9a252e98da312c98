#pragma once

#include <vector>

#include "lodestone/block.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// An index of one block along an axis, and the index in the owning block that holds its value.
struct Link {
  int target;
  int source;
};

/// Splits a mesh into one block per rank, with the least surface between them.
class Decomposition {
 public:
  /// Throws an InputError if the mesh cannot be split into `ranks` blocks.
  Decomposition(const Mesh& mesh, int ranks, int ghosts, Index granule = {1, 1, 1});

  /// The same cuts with other ghost layers. `mesh` may differ only by a collapsed z axis.
  Decomposition like(const Mesh& mesh, Index ghosts) const;

  /// Blocks with half as many cells, rounded up, on each of `axes`.
  Decomposition coarsened(Triple<bool> axes) const;

  const Mesh& mesh() const { return mesh_; }
  /// The fewest cells that a block has along `axis`.
  int thinnest(int axis) const { return start(axis, shape_[axis]) - start(axis, shape_[axis] - 1); }
  Index shape() const { return shape_; }
  Index coordinates(int rank) const;
  int rank_at(Index coordinates) const;
  Block block(int rank) const;

  /// The stored indices of the block at coordinate `target` on `axis` that the block at `source`
  /// owns, in increasing order. Blocks thinner than the ghost layer are handled like any other.
  std::vector<Link> links(int axis, int target, int source) const;

  /// Ranges that tile the block. The first, which may be empty, needs no ghosts from other ranks.
  std::vector<Range> inner_then_rim(int rank) const;

 private:
  int start(int axis, int coordinate) const { return starts_.at(axis)[coordinate]; }

  Mesh mesh_;
  Index ghosts_;
  Index shape_;
  std::array<std::vector<int>, 3> starts_;  ///< of each block, and then the end of the mesh
};

}  // namespace lodestone::detail
