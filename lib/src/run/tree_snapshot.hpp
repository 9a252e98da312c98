#pragma once

#include "io/writer.hpp"
#include "run/plan.hpp"

namespace lodestone::detail {

/// What a snapshot takes from a mesh of many blocks: the uniform mesh at the series' level, and the
/// blocks themselves.
class TreeSnapshot {
 public:
  /// Collective. Gathers the uniform mesh.
  TreeSnapshot(const Domain& domain, const NamedFields& fields, const Series& series);

  /// The memory that it takes on a rank with this many blocks, about.
  static double bytes(const Series& series, const Block& block, int ranks);

  /// This rank's part of the series' region, and the series' fields there.
  const Range& own_cells() const { return uniform_.range(); }
  Fields uniform(std::size_t field) const {
    return {uniform_.data(static_cast<int>(field)), 1, own_cells()};
  }

  /// Adds the datasets and pieces of the blocks to a job that has those of the uniform mesh.
  void add_blocks(FileJob& job, std::int64_t piece_size);
  /// Fills one of those pieces.
  void copy_blocks(const std::string& name, const Range& box, double* values) const;

 private:
  /// The leaf's cells that lie in the series' slices, among those of its level.
  Range stored_cells(const Leaf& leaf) const;

  const Domain* domain_;
  const NamedFields* fields_;
  const Series* series_;
  Fields uniform_;
  int first_stored_ = 0;           ///< the number in the file of this rank's first block
  std::vector<Range> own_stored_;  ///< what the file holds of this rank's blocks
};

}  // namespace lodestone::detail
