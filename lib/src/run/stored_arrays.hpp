#pragma once

// The arrays of a checkpoint that the run loop keeps itself.

#include "run/plan.hpp"

namespace lodestone::detail {

/// The saved fields, described as a solver describes its own state. With `whole`, a rank's part has
/// all the faces that bound its cells; without, the parts do not overlap.
std::vector<OwnArray> saved_arrays(const Domain& domain, bool whole);

/// The leaves of the tree, to be saved by the first rank.
OwnArray tree_array(const Domain& domain);
/// Nothing for the checkpoint of a plain run.
std::optional<Index> block_in(const CheckpointHeader& checkpoint);
/// The tree of the plan's checkpoint, or `roots` if it has none.
Tree read_tree(const Plan& plan, const Tree& roots);
/// For a plan without blocks: throws an InputError if its checkpoint has them.
void refuse_lost_blocks(const Plan& plan);

}  // namespace lodestone::detail
