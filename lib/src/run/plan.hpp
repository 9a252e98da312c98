#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint_header.hpp"
#include "lodestone/solver.hpp"
#include "run/output_settings.hpp"

namespace lodestone::detail {

struct TimeSettings {
  double end = 0;
  std::optional<std::int64_t> max_steps;
  std::optional<double> wall_limit;
  std::optional<double> min_dt;
};

/// Everything that the input settles, checked, before any field is allocated.
struct Plan {
  /// Collective.
  Plan(const Input& input, const SolverFactory& make_solver, const std::string& restart,
       const Communicator& world);

  std::vector<FieldInfo> saved_fields() const;
  /// Blocks begin on multiples of this.
  Index granule() const;
  /// The block of a compute rank. Throws if the mesh cannot be split among them.
  Block block_of(int rank) const;

  std::vector<std::string> warnings;
  std::optional<CheckpointHeader> resumed;
  bool automatic_restart;
  std::unique_ptr<Solver> solver;
  Declaration declaration;
  Mesh mesh;
  TimeSettings time;
  OutputSettings output;
  int compute_ranks;
  Input keys;
  std::string settings;
  std::string run_id;
};

}  // namespace lodestone::detail
