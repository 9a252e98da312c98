#pragma once

// How a resumed run's input differs from its checkpoint's.

#include <string>
#include <vector>

#include "io/checkpoint_header.hpp"
#include "lodestone/field_info.hpp"
#include "lodestone/input.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// Keys that belong to one launch, and not to the run.
bool is_per_launch(std::string_view key);

struct Change {
  std::string key;
  std::string now;  ///< as TOML, or "not set"
  std::string was;
  bool in_file = false;  ///< the key is the same or not, but the content of its file differs

  /// False for the keys that only say what is written, and when to stop.
  bool alters_physics() const { return !key.starts_with("output.") && key != "time.end"; }
  std::string describe() const;
};

/// Throws an InputError if a fixed key or its file has changed, and returns the other changes.
std::vector<Change> find_changes(const CheckpointHeader& checkpoint, const Input& input,
                                 const std::string& file_digests);

/// Throws an InputError if a boundary now joins two sets of faces that the checkpoint holds apart.
/// One set would replace the other, which gives a magnetic field divergence. Nor need the levels
/// of a tree be in balance across a new join.
void refuse_new_joins(const CheckpointHeader& checkpoint, const Input& input, const Mesh& mesh,
                      const std::vector<FieldInfo>& saved, bool has_tree);

/// The checkpoint's list of changes, with a line for each of `changes` that alters the physics.
std::string extend_changes(const Stamp& checkpoint, const std::vector<Change>& changes);

/// Whether a run whose list of changes is `later` went through the state in `checkpoint`.
bool passed_through(const Stamp& checkpoint, std::string_view later);

}  // namespace lodestone::detail
