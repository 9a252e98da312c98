#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lodestone/block.hpp"
#include "lodestone/box_list.hpp"
#include "lodestone/communicator.hpp"
#include "lodestone/field_info.hpp"
#include "lodestone/fields.hpp"
#include "lodestone/mesh.hpp"
#include "lodestone/metric.hpp"

namespace lodestone {

namespace detail {
class BlockMesh;
class Decomposition;
class HaloExchange;
class MetricTables;
class MultigridLevel;
class Tree;
class WallFiller;
}  // namespace detail

/// A non-periodic end of the mesh that lies within reach of this block's ghost cells.
struct Wall {
  int axis;
  int side;  ///< 0 at the lower end, 1 at the upper
  int face;  ///< the block's index of the boundary face
  bool reflecting;
  Range ghosts;  ///< the cells beyond it, in all blocks that touch it

  /// The cell inside that touches the wall, in line with `ghost`.
  constexpr Index adjacent(Index ghost) const {
    return ghost + along(axis, face - side - ghost[axis]);
  }
  /// The mirror image of `ghost` in the wall.
  constexpr Index mirror(Index ghost) const {
    return ghost + along(axis, 2 * (face - ghost[axis]) - 1);
  }
  /// The cell that the built-in boundary copies into `ghost`.
  constexpr Index source(Index ghost) const { return reflecting ? mirror(ghost) : adjacent(ghost); }
};

/// Called for each wall, in the order x, y, z, once the built-in boundary has filled it. A boundary
/// name of the solver's own is filled as outflow first. It may be called twice for one fill.
using WallHook = std::function<void(const Wall&)>;

/// The cells that have just taken their values from another level.
struct LevelCrossing {
  /// Coarse cells, whose children were interpolated. Those of `at` begin at `2 * at`, in its block.
  const BoxList& parents;
  /// The fields in the parents.
  const Fields& coarse;
  /// Cells that took the means of finer ones.
  const BoxList& restricted;
};

/// Lets a solver mend those cells, where it must keep something positive for instance.
using LevelHook = std::function<void(const LevelCrossing&)>;

/// Whether halos go to MPI straight from a GPU's memory, or are staged through the host. With
/// `automatic` they go straight if MPI is known to allow it. A CPU build has nothing to stage.
enum class DevicePointers : std::uint8_t { automatic, on, off };

/// This rank's share of a run: its blocks, the saved fields, and the means to fill ghost cells.
class Domain {
 public:
  /// Collective. Blocks begin on multiples of `granule` cells.
  Domain(const Mesh& mesh, Communicator communicator, int ghosts, std::vector<FieldInfo> saved,
         Index granule = {1, 1, 1}, DevicePointers device_pointers = DevicePointers::automatic);
  /// Collective. The same for a mesh of many blocks.
  Domain(const Mesh& mesh, Communicator communicator, int ghosts, std::vector<FieldInfo> saved,
         detail::Tree tree, DevicePointers device_pointers = DevicePointers::automatic);
  ~Domain();
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;

  /// The root level.
  const Mesh& mesh() const { return mesh_; }
  /// The whole mesh at the resolution of a level, up to `finest_level`.
  const Mesh& mesh(int level) const;
  /// Whether the mesh is a tree of many blocks, and not one block for each rank.
  bool has_tree() const { return blocks_ != nullptr; }
  /// Of all ranks.
  int finest_level() const;
  double cell_count() const;
  /// Of this rank's blocks, for the host.
  const std::vector<Placement>& placements() const { return placements_; }
  /// Of all ranks, in their order.
  std::vector<PlacedBlock> all_blocks() const;
  const Block& block() const { return block_; }
  /// The first call builds its tables.
  Metric metric() const;
  const Communicator& communicator() const { return communicator_; }
  const std::vector<Wall>& walls() const { return walls_; }

  /// The saved fields in the order declared. A solver may swap in others of the same shape.
  Fields& state() { return state_; }
  const Fields& state() const { return state_; }
  const std::vector<FieldInfo>& saved() const { return saved_; }

  Fields make_fields(const std::string& label, int count) const;

  /// Collective. A domain with the same blocks, for work fields that need other ghost layers.
  std::unique_ptr<Domain> twin(Index ghosts, std::vector<FieldInfo> fields) const;
  /// Collective. As `twin`, but one cell high, and shared with the blocks at the same height.
  std::unique_ptr<Domain> layer(Index ghosts, std::vector<FieldInfo> fields) const;
  /// Collective. The ranks whose blocks lie above and below each other, the lowest first.
  Communicator column() const;

  /// Collective. Fills all ghost cells, treating field n of `fields` like saved field n. Where
  /// levels meet, the coarse faces and edges become the means of the fine ones.
  template <class Real>
  void fill_ghosts(const BasicFields<Real>& fields, const WallHook& hook = {},
                   const LevelHook& mend = {});

  /// As fill_ghosts, and calls `work` on ranges that tile the block: first on the cells that need
  /// nothing from other ranks, while the messages travel. `work` must not write to `fields`.
  template <class Real>
  void fill_ghosts_during(const BasicFields<Real>& fields,
                          const std::function<void(const Range&)>& work, const WallHook& hook = {});

  /// Makes that call and the next wait for the messages, and then give `work` the whole block.
  void stop_overlapping();

  /// Collective. As fill_ghosts_during, for any number of fields over `block().allocated()`,
  /// and with the ghosts beyond walls left alone. `work` may be empty. Between levels the fields
  /// count as lying in cells, and their interpolation is linear: its slopes are not limited.
  /// On a mesh of one block their rows may be longer, and begin `padding_before` elements sooner.
  template <class Real>
  void exchange_ghosts(const BasicFields<Real>& fields,
                       const std::function<void(const Range&)>& work = {}, int padding_before = 0);

  /// Reads this rank's part of an HDF5 dataset that covers the mesh, shaped (z, y, x) and one
  /// longer on the axes where saved field `field` lies between cells. A run that calls it
  /// from Solver::initialize fills its finer levels by interpolation.
  void load(const std::filesystem::path& file, const std::string& dataset, const Fields& fields,
            int field) const;

  /// "cell (i, j, k) at (x, y, z)", with mesh indices, for messages.
  std::string describe(Index cell) const;
  /// How the mesh is split and how messages travel, for the log.
  std::string layout() const;

  // For the library itself, on a mesh of many blocks.

  detail::BlockMesh& blocks() const { return *blocks_; }
  bool has_loaded() const { return has_loaded_; }
  bool stages_through_host() const;
  /// Collective. Domains without saved fields: on another tree, and with one block for each rank.
  std::unique_ptr<Domain> on_tree(detail::Tree tree) const;
  std::unique_ptr<Domain> root_level() const;
  /// Collective. Changes to another tree, with a state of zeros.
  void reset(detail::Tree tree);
  /// Collective. Carries the state, whose ghosts are filled, to a tree that is at most one level
  /// finer or coarser anywhere. `guide`, one field of `make_fields` or none, is carried to all
  /// blocks but those that have split, before `mend` is called.
  void regrid(detail::Tree tree, Fields& guide, const LevelHook& mend);

 private:
  friend class detail::MultigridLevel;

  Domain(const Mesh& mesh, Communicator communicator, std::vector<FieldInfo> saved,
         const detail::Decomposition& decomposition, DevicePointers device_pointers);

  template <class Real>
  void fill_walls(const BasicFields<Real>& fields, const WallHook& hook) const;

  void adopt_tree(detail::Tree tree, int ghosts);
  /// Throws unless each rank has one block.
  const detail::Decomposition& decomposition() const;

  Mesh mesh_;
  Communicator communicator_;
  DevicePointers device_pointers_;
  std::vector<FieldInfo> saved_;
  std::unique_ptr<detail::Decomposition> decomposition_;
  std::unique_ptr<detail::BlockMesh> blocks_;  ///< in place of the decomposition and the halo
  Block block_;
  std::vector<Placement> placements_;
  std::vector<Wall> walls_;
  std::vector<Range> overlap_ranges_;
  std::unique_ptr<detail::HaloExchange> halo_;
  std::unique_ptr<detail::WallFiller> wall_filler_;
  mutable std::unique_ptr<detail::MetricTables> metric_tables_;
  Fields state_;
  mutable bool has_loaded_ = false;
};

/// Throws an InputError unless `file` has a numeric dataset that Domain::load can read at `place`.
void check_dataset(const std::filesystem::path& file, const std::string& dataset, const Mesh& mesh,
                   Place place);

}  // namespace lodestone
