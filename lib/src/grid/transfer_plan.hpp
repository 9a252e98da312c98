#pragma once

// Which boxes of values pass between the blocks of a Tree. One kind of list serves for ghosts, for
// the fluxes between levels and for a new tree.

#include <vector>

#include "grid/halo_plan.hpp"
#include "grid/tree.hpp"

namespace lodestone::detail {

/// A box of one block that takes its values from another. The box is closed: along an active axis
/// its last index has only the faces and edges that bound the cells before it.
struct Transfer {
  Index first;  ///< in the target block
  Index extent;
  Index source;  ///< where `first` lies in the source block
  /// The parts of the source block that may be read. Each value is read from its owner alone.
  Directions owned;
  bool restricts;       ///< whether the source is a level finer, so that each value is a mean
  bool to_coarse_copy;  ///< whether the target is the block's coarse copy, in place of its fields
  /// The levels by which the source is coarser, whose cells are then repeated. `source` counts
  /// cells of the target's size.
  std::uint8_t enlarges = 0;
  std::int64_t slot = 0;  ///< of the first element, among all that travel one way

  /// Of the element that lies `step` from the first.
  constexpr Index source_of(Index step) const {
    const Index place = source + (restricts ? 2 : 1) * step;
    return {place.x >> enlarges, place.y >> enlarges, place.z >> enlarges, place.block};
  }
};

struct TransferRoute {
  std::vector<Transfer> transfers;
  std::vector<Message> messages;
  std::int64_t elements = 0;
  std::int64_t largest = 0;  ///< the elements of one transfer
};

struct TransferPlan {
  TransferRoute local;
  TransferRoute send;
  TransferRoute receive;
};

/// Cells that are interpolated from the level below. Each block has a coarse copy for that: its own
/// cells and those round it, at half the resolution.
struct ProlongationPlan {
  std::vector<Range> coarse_cells;
  /// For each block, the directions in which no leaf has values at its own level.
  std::vector<Directions> interpolated;
};

struct FillPlan {
  TransferPlan transfers;
  ProlongationPlan prolongation;
};

/// One of some ranks, which share the leaves of any tree evenly.
struct RankAmong {
  int rank;
  int ranks;

  int first_leaf(const Tree& tree, int of_rank) const {
    return static_cast<int>(std::int64_t{tree.size()} * of_rank / ranks);
  }
  int first_leaf(const Tree& tree) const { return first_leaf(tree, rank); }
  int end_leaf(const Tree& tree) const { return first_leaf(tree, rank + 1); }
};

/// The indices that a block's coarse copy stores, for an even number of ghost layers.
Range coarse_copy_range(const Block& block);

/// Fills `layers` of ghosts, and those of a block's own faces and edges that another owns.
FillPlan plan_ghosts(const Tree& tree, int layers, RankAmong here);

/// Gives the faces and edges of a block the means of the finer ones that cover them.
TransferPlan plan_level_faces(const Tree& tree, RankAmong here);

/// Disjoint closed boxes that hold all cells, faces and edges which those means can change.
std::vector<Range> boxes_beside_finer(const Tree& tree, RankAmong here);

/// Fills the blocks of `next` from those of `old`, whose ghosts are filled.
FillPlan plan_regrid(const Tree& old, const Tree& next, RankAmong here);

/// Fills a box of the uniform mesh at `level` on each rank, from leaves that are no finer. With
/// `reversed` it fills the leaves, which all have that level, from the boxes.
TransferPlan plan_uniform(const Tree& tree, int level, const std::vector<Range>& boxes,
                          RankAmong here, bool reversed = false);

/// Fills each block, and `depth` more cells on both sides along a periodic axis, from the blocks of
/// its ring. The boxes hold `last_faces` more indices along the other axes.
TransferPlan plan_rings(const std::vector<PlacedBlock>& blocks, Index last_faces, int axis,
                        int depth, int rank);

}  // namespace lodestone::detail
