#pragma once

#include <span>

#include "io/writer.hpp"
#include "run/plan.hpp"

namespace lodestone::detail {

/// Describes this rank's part of each file, and copies its pieces out of the solver.
class Stager {
 public:
  Stager(const Plan& plan, const Domain& domain, std::int64_t piece_size);

  /// Collective. On a body-fitted grid, writes the corners that each series' snapshots will name.
  void provide_fitted_corners();

  void write_snapshot(Writer& writer, const Series& series, FileKind kind, std::int64_t index,
                      const Stamp& stamp) const;
  void write_checkpoint(Writer& writer, std::int64_t index, const Stamp& stamp,
                        const Counts& next_index) const;

 private:
  /// Fills field 0 of its argument over its range.
  using CellSource = std::function<void(const Fields&)>;

  FileJob describe_snapshot(const Series& series, const Range& own_cells) const;
  /// Fills `out` with the means of a field over the groups of cells that make up `cells`.
  void copy_means(const CellSource& source, const Range& cells, Index factor,
                  const Fields& out) const;

  const Plan* plan_;
  const Domain* domain_;
  std::int64_t piece_size_;
  Fields fine_;                                        ///< a piece before it is coarsened
  Fields volumes_;                                     ///< of that piece's cells
  std::map<std::string, std::string> fitted_corners_;  ///< the file's name, by series
};

}  // namespace lodestone::detail
