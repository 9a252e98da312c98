#pragma once

#include <optional>

#include "grid/block_exchange.hpp"
#include "grid/prolongation.hpp"
#include "lodestone/domain.hpp"

namespace lodestone::detail {

/// The shape of a tree's blocks, with an even number of ghost layers, and how many a rank has.
Block block_of_tree(const Mesh& mesh, const Tree& tree, int ghosts, RankAmong here);

/// Carries out a FillPlan.
struct BlockFiller {
  BlockExchange exchange;
  Prolongation prolongation;
  BoxList restricted;
};

/// Collective. For fields that all lie in cells. It interpolates nothing.
void exchange_cells(BlockExchange& exchange, const Fields& from, const Fields& to);

/// A rank's share of a Tree: where its blocks lie, and how their ghosts are filled.
class BlockMesh {
 public:
  BlockMesh(const Mesh& mesh, Tree tree, int ghosts, const std::vector<FieldInfo>& saved,
            Communicator communicator, bool stages_through_host);

  /// The device memory that it takes beside `fields` saved fields, about.
  static double bytes(const Block& block, int fields, bool has_levels, int ranks);

  const Tree& tree() const { return tree_; }
  Tree& tree() { return tree_; }
  RankAmong here() const { return {communicator_.rank(), communicator_.size()}; }
  const Block& block() const { return block_; }
  const Mesh& mesh(int level) const { return meshes_.at(static_cast<std::size_t>(level)); }
  std::vector<Placement> placements() const;
  /// Each lists the blocks that touch it.
  const std::vector<Wall>& walls() const { return walls_; }

  /// For a plan between blocks whose sizes `metric` gives.
  BlockExchange exchange_for(const TransferPlan& plan, const Metric& metric) const;

  /// Collective. Fills the ghosts between the walls. Unless `as_saved`, all fields lie in cells
  /// and are interpolated with slopes that are not limited.
  template <class Real>
  void fill_ghosts(const BasicFields<Real>& fields, bool as_saved, const Metric& metric,
                   const LevelHook& hook);

  /// Fills these blocks from those of a tree that is at most one level finer or coarser anywhere.
  BlockFiller filler_from(const Tree& other, const Metric& other_metric) const;

  /// Collective. The ghosts of `from` are filled, if anything is to be interpolated.
  template <class Real>
  void fill(BlockFiller& filler, const BasicFields<Real>& from, const BasicFields<Real>& to,
            bool as_saved, const Metric& metric);

  LevelCrossing crossing(const BlockFiller& filler) const {
    return {filler.prolongation.coarse_cells(), coarse_, filler.restricted};
  }

 private:
  BlockFiller filler_for(const FillPlan& plan, const Metric& source_metric) const;
  void find_walls();
  void reserve_coarse_copies(int fields);

  Tree tree_;
  Communicator communicator_;
  bool stages_through_host_;
  std::vector<Mesh> meshes_;  ///< of each level
  Block block_;
  Kokkos::View<LevelTraits*> traits_;
  std::vector<Wall> walls_;
  std::vector<Kokkos::View<int*>> blocks_at_walls_;
  Fields coarse_;
  std::optional<BlockFiller> ghosts_;  ///< planned by the first fill
};

}  // namespace lodestone::detail
