#include "run/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "input/store.hpp"
#include "io/hdf5_queue.hpp"
#include "io/run_directory.hpp"
#include "io/seal.hpp"
#include "run/output_settings.hpp"

namespace lodestone::detail {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> newest_whole(const fs::path& directory, const Communicator& ranks,
                                     std::vector<std::string>& warnings) {
  std::vector<RunFile> files = list_run_files(directory, {checkpoint_series});
  std::erase_if(files, [](const RunFile& file) { return !file.index; });
  ranks.barrier();  // all have the same list before any rank changes the folder
  for (; !files.empty(); files.pop_back()) {
    const std::string damage = find_damage(files.back().path, ranks);
    if (damage.empty()) {
      return files.back().path;
    }
    warnings.push_back(fmt::format("skipping {}: {}", files.back().path.string(), damage));
  }
  if (!warnings.empty()) {
    throw InputError(
        fmt::format("--restart auto: no checkpoint is whole; move them away to start afresh\n  {}",
                    fmt::join(warnings, "\n  ")));
  }
  return std::nullopt;
}

/// Keys that belong to one launch, and not to the run.
bool is_per_launch(std::string_view key) {
  return key == "time.max_steps" || key == "time.wall_limit" || key == "output.directory" ||
         key == "output.overwrite" || key == "output.io_ranks";
}

void inherit_input(const CheckpointHeader& checkpoint, const Input& input) {
  InputStore& store = InputStore::of(input);
  if (!store.has_document) {
    store.carried = parse_toml(checkpoint.stamp.input, checkpoint.path.string() + " (its input)");
    std::erase_if(store.carried, [](const auto& entry) { return is_per_launch(entry.first); });
    const fs::path folder = checkpoint.path.parent_path();
    store.carried["output.directory"] = {{folder.empty() ? "." : folder.string()}, "--restart"};
  }
}

std::string value_in(const Entries& entries, const std::string& key) {
  const auto entry = entries.find(key);
  return entry == entries.end() ? "not set" : to_toml(entry->second.value);
}

}  // namespace

std::optional<CheckpointHeader> open_restart(const std::string& restart, const Input& input,
                                             const Communicator& ranks,
                                             std::vector<std::string>& warnings) {
  if (restart.empty()) {
    return std::nullopt;
  }
  wait_for_hdf5_jobs();
  std::optional<fs::path> path = restart;
  if (restart == "auto") {
    path = newest_whole(read_output_directory(input), ranks, warnings);
  } else if (const std::string damage = find_damage(restart, ranks); !damage.empty()) {
    throw InputError(
        fmt::format("cannot restart from {}: {}; name another checkpoint, or use --restart auto",
                    restart, damage));
  }
  if (!path) {
    return std::nullopt;
  }
  CheckpointHeader checkpoint = read_checkpoint_header(*path);
  inherit_input(checkpoint, input);
  return checkpoint;
}

void compare_with_checkpoint(const CheckpointHeader& checkpoint, const Input& input,
                             std::map<std::string, std::string> fixed_keys,
                             std::vector<std::string>& warnings) {
  const Entries before = parse_toml(checkpoint.stamp.input, checkpoint.path.string());
  const Entries now = parse_toml(input.settings(), "settings");
  for (const Entries* entries : {&before, &now}) {
    for (const auto& [key, entry] : *entries) {
      if (key.starts_with("mesh.") && key != "mesh.boundary") {
        fixed_keys.emplace(
            key, key == "mesh.geometry" ? to_toml({std::string("cartesian")}) : "not set");
      }
    }
  }
  for (const auto& [key, assumed] : fixed_keys) {
    const std::string was = before.contains(key) ? value_in(before, key) : assumed;
    if (was != value_in(now, key)) {
      input.section("").reject(
          key, fmt::format("{} has {}; a restart needs the same {}", checkpoint.path.string(), was,
                           key.starts_with("mesh.") ? "grid" : "value"));
    }
  }
  // A key that the checkpoint lacks came with a later release or with a module that is named.
  for (const auto& [key, entry] : before) {
    const std::string was = to_toml(entry.value);
    if (was == value_in(now, key) || key.starts_with("output.") || key == "time.end" ||
        is_per_launch(key)) {
      continue;
    }
    warnings.push_back(
        fmt::format("{} is {}, but was {} in the checkpoint", key, value_in(now, key), was));
  }
}

}  // namespace lodestone::detail
