#pragma once

#include "run/mesh_survey.hpp"
#include "run/plan.hpp"

namespace lodestone::detail {

/// Keeps the blocks of a run where its regions and criteria want them. All calls are collective.
class Regridder {
 public:
  Regridder(const Plan& plan, Domain& domain);

  /// Refines a new run, whose root level is set, and has the solver set each finer tree anew.
  /// `counters` and `scalars` are those from before its first `initialize`.
  void refine_start(const Counters& counters, const Scalars& scalars);

  struct Outcome {
    bool changed = false;
    std::string shortage{};  ///< if the blocks that are needed do not fit: the cause and the remedy
  };

  /// Checks the mesh if that is due after this step.
  Outcome adapt(std::int64_t step, double time);

 private:
  /// Counts the calm checks in `tree`, and returns the leaves that follow it.
  std::vector<Leaf> next_leaves(Tree& tree, double time, bool may_merge);
  std::string find_shortage(const Tree& next) const;
  void carry_state_to(Tree next, double time);

  const Plan* plan_;
  const RefinementSettings* settings_;
  Domain* domain_;
  std::optional<MeshSurvey> survey_;
  bool settled_ = false;  ///< whether a mesh without criteria is as its regions want it
};

/// Such as "176 blocks: 56 at level 0, 56 at level 1, 64 at level 2".
std::string describe_blocks(const Tree& tree);

/// Comment lines for `--check`: the first blocks, and the memory that each further one takes.
std::string describe_tree(const Plan& plan);

}  // namespace lodestone::detail
