#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/watch.hpp"
#include "io/checkpoint_header.hpp"
#include "io/run_files.hpp"
#include "lodestone/solver.hpp"
#include "run/changes.hpp"
#include "run/formula_columns.hpp"
#include "run/output_settings.hpp"
#include "run/refinement_settings.hpp"

namespace lodestone::detail {

struct TimeSettings {
  double end = 0;
  std::optional<std::int64_t> max_steps;
  std::optional<double> wall_limit;
  std::optional<double> min_dt;
  std::optional<double> max_dt;
};

/// Everything that the input settles, checked, before any field is allocated.
struct Plan {
  /// Collective. A plan that is `only_checked` will not be run, and digests its input's files only
  /// to compare them with a checkpoint's.
  Plan(const Input& input, const SolverFactory& make_solver, const std::string& restart,
       const Communicator& world, bool only_checked);

  std::vector<FieldInfo> saved_fields() const;
  /// Blocks begin on multiples of this.
  Index granule() const;
  /// The block of a compute rank. Throws if the mesh cannot be split among them.
  Block block_of(int rank) const;
  Block block_of(int rank, const Tree& tree) const;
  /// The step at which the run starts or resumes.
  std::int64_t first_step() const { return resumed ? resumed->stamp.step : 0; }
  /// The number of the first file of a series that the run will write.
  std::int64_t next_index_of(const std::string& series) const;
  /// The files that a restart would add to, by their paths within the output folder.
  std::vector<std::string> growing_files() const;

  std::vector<std::string> warnings;
  std::vector<std::string> notes;  ///< for the log: changes that leave the physics alone
  std::optional<CheckpointHeader> resumed;
  bool automatic_restart;
  std::shared_ptr<const FormulaWatch> formula_watch;
  std::unique_ptr<Solver> solver;
  Declaration declaration;  ///< with the fields of [output.derived]
  std::string case_name;
  Mesh mesh;
  std::unique_ptr<NamedFields> fields;
  FormulaColumns columns;
  /// Null if each rank has one block.
  std::unique_ptr<const RefinementSettings> refinement;
  /// With that, the checkpoint's blocks, or else those that the regions ask for.
  std::unique_ptr<const Tree> first_tree;
  TimeSettings time;
  OutputSettings output;
  int compute_ranks;
  DevicePointers device_pointers;
  /// Whether work goes on while halos travel. If empty, that depends on the machine.
  std::optional<bool> overlap;
  Input keys;
  std::string settings;
  std::vector<OwnFile> own_files;
  std::string file_digests;
  std::string changes;  ///< that restarts have made, this one included
  /// Those that the user asks of this restart, and not a default that differs between releases.
  std::vector<Change> physics_changes;
  std::string run_id;

 private:
  void find_first_tree();
  void compare_with_checkpoint(const CheckpointHeader& checkpoint);
};

}  // namespace lodestone::detail
