#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint_header.hpp"
#include "lodestone/communicator.hpp"
#include "lodestone/input.hpp"

namespace lodestone::detail {

/// Collective. The whole checkpoint that `restart` names; none for a new run. Unless the user gave
/// an input file, the checkpoint's own input is laid beneath the overrides. Damaged checkpoints
/// that "auto" passes over are named in `warnings`.
std::optional<CheckpointHeader> open_restart(const std::string& restart, const Input& input,
                                             const Communicator& ranks,
                                             std::vector<std::string>& warnings);

/// Refuses a changed grid, and warns of each other change to the physics.
void compare_with_checkpoint(const CheckpointHeader& checkpoint, const Input& input,
                             std::map<std::string, std::string> fixed_keys,
                             std::vector<std::string>& warnings);

}  // namespace lodestone::detail
