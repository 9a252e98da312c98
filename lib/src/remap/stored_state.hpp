#pragma once

#include <map>
#include <memory>
#include <optional>

#include "grid/tree.hpp"
#include "io/dataset_reader.hpp"
#include "remap/remap.hpp"

namespace lodestone::detail {

/// The fields of a file, as a uniform mesh at each of its levels. Only the part that is asked for
/// is read.
class StoredState {
 public:
  /// Where in the file the fields are.
  enum class Layout : std::uint8_t { whole_mesh, checkpoint_blocks, snapshot_blocks };

  /// Throws an InputError unless every dataset is there, with its shape. `fields` must outlive it.
  StoredState(const std::filesystem::path& path, const Mesh& root, Layout layout,
              const StartFields& fields);

  const Mesh& mesh(int level) const { return meshes_.at(static_cast<std::size_t>(level)); }
  /// The coarsest level that is as fine as `target`, or else the finest.
  int level_for(const Mesh& target) const;

  /// Any box of a level's cells, converted. It may reach beyond periodic ends. Finer blocks are
  /// averaged, and coarser ones interpolated.
  Patch read(int level, const Range& cells);

 private:
  struct Source {
    std::unique_ptr<DatasetReader> reader;
    int planes;  ///< of one block
    double absolute_error;
  };

  /// Where a box of a level takes its values from. On a shared face the later kind counts.
  enum class Origin : std::uint8_t { coarser, finer, stored };

  Origin origin_of(int level, Index block) const;
  /// A box within the whole mesh, or within the leaf `leaf`, whose first cell is `first`.
  Patch read_stored(const Range& cells, int leaf, Index first) const;
  void convert(Patch& patch) const;
  std::shared_ptr<const Patch> read_block(int level, Index block);

  const StartFields* fields_;
  std::optional<Tree> tree_;
  std::vector<Mesh> meshes_;
  std::vector<Source> sources_;
  /// Blocks that were read lately, by their level and place.
  std::map<std::array<int, 4>, std::shared_ptr<const Patch>> remembered_;
};

/// Whether the cells of `source` are on average no wider than those of `target`, along every axis
/// on which it has several.
bool is_as_fine(const Mesh& source, const Mesh& target);

}  // namespace lodestone::detail
