#include "run/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "input/store.hpp"

namespace lodestone::detail {
namespace {

constexpr std::string_view not_set = "not set";
constexpr std::string_view line_start = "step ";

std::string value_in(const Entries& entries, const std::string& key) {
  const auto entry = entries.find(key);
  return entry == entries.end() ? std::string(not_set) : to_toml(entry->second.value);
}

/// Whether the user gave `key` a value that it would not have had anyway.
bool is_chosen(const InputStore& store, const std::string& key, const std::string& value) {
  const auto fallback = store.fallbacks.find(key);
  const bool usual = store.defaults.contains(key)
                         ? value == value_in(store.defaults, key)
                         : fallback != store.fallbacks.end() && value == fallback->second;
  return store.given.contains(key) && !usual;
}

bool reads_table_of(const InputStore& store, const std::string& key) {
  const std::string table = key.substr(0, key.rfind('.') + 1);
  const auto first = store.read.lower_bound(table);
  return first != store.read.end() && first->first.starts_with(table);
}

/// A key that only one side knows came or went with a release, or with another key that chooses a
/// module. It counts only if the user has chosen its value, or has dropped its whole table.
bool is_news(const InputStore& store, const Change& change) {
  if (change.was == not_set) {
    return is_chosen(store, change.key, change.now);
  }
  return store.read.contains(change.key) || !reads_table_of(store, change.key);
}

std::vector<Change> all_changes(const Stamp& stamp, const Input& input,
                                const std::string& digests) {
  const Entries before = parse_toml(stamp.input, "the checkpoint's input");
  const Entries now = parse_toml(input.settings(), "settings");
  const Entries files_before = parse_toml(stamp.file_digests, "the checkpoint's file_digests");
  const Entries files_now = parse_toml(digests, "file_digests");
  std::set<std::string> keys;
  for (const Entries* entries : {&before, &now}) {
    for (const auto& entry : *entries) {
      keys.insert(entry.first);
    }
  }
  std::vector<Change> changes;
  for (const std::string& key : keys) {
    const Change change{key, value_in(now, key), value_in(before, key),
                        files_before.contains(key) && files_now.contains(key) &&
                            value_in(files_before, key) != value_in(files_now, key)};
    // A file may be moved, so long as its content is the same.
    const bool same = files_before.contains(key) && files_now.contains(key)
                          ? !change.in_file
                          : change.now == change.was;
    if (!same && !is_per_launch(key) && is_news(InputStore::of(input), change)) {
      changes.push_back(change);
    }
  }
  return changes;
}

[[noreturn]] void refuse(const Change& change, const std::string& checkpoint, const Input& input) {
  const std::string cause =
      change.in_file
          ? fmt::format(
                "the data that it leads to differs from what {} was made with; a restart "
                "needs the same files",
                checkpoint)
          : fmt::format("{} has {:.200}; a restart needs the same {}", checkpoint, change.was,
                        change.key.starts_with("mesh.") ? "grid" : "value");
  const bool is_typed = change.in_file || InputStore::of(input).given.contains(change.key);
  const std::string remedy = is_typed || change.was == not_set
                                 ? "undo the change"
                                 : fmt::format("add {}={:.200}", change.key, change.was);
  input.section("").reject(
      change.key, cause + ", so " + remedy + ", or start a new run in another output.directory");
}

}  // namespace

bool is_per_launch(std::string_view key) {
  return key == "time.max_steps" || key == "time.wall_limit" || key == "output.directory" ||
         key == "output.overwrite" || key == "output.io_ranks" || key.starts_with("mpi.");
}

std::string Change::describe() const {
  return in_file ? fmt::format("{} is {:.200}, whose data differs from the checkpoint's", key, now)
                 : fmt::format("{} is {:.200}, but was {:.200} in the checkpoint", key, now, was);
}

std::vector<Change> find_changes(const CheckpointHeader& checkpoint, const Input& input,
                                 const std::string& file_digests) {
  const InputStore& store = InputStore::of(input);
  std::vector<Change> changes = all_changes(checkpoint.stamp, input, file_digests);
  // What the user typed is the cause of any other change.
  std::ranges::stable_partition(changes,
                                [&](const Change& one) { return store.given.contains(one.key); });
  for (const Change& change : changes) {
    if (store.is_fixed(change.key)) {
      refuse(change, checkpoint.path.string(), input);
    }
  }
  return changes;
}

void refuse_new_joins(const CheckpointHeader& checkpoint, const Input& input, const Mesh& mesh,
                      const std::vector<FieldInfo>& saved, bool has_tree) {
  if (!has_tree &&
      std::ranges::all_of(saved, [](const FieldInfo& one) { return one.place == Place::cell; })) {
    return;
  }
  const auto before = Input::from_text(checkpoint.stamp.input)
                          .section("mesh")
                          .require<std::vector<std::vector<std::string>>>("boundary");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::vector<std::string>& ends = before.at(before.size() == 1 ? 0 : axis);
    for (std::size_t end = 0; end < 2 && mesh.active(static_cast<int>(axis)); ++end) {
      const std::string& now = mesh.boundary.at(axis).at(end);
      const bool joins = now == "periodic" || now == "shearing" || now == "axis";
      if (joins && now != (end == 0 ? ends.front() : ends.back())) {
        input.section("mesh").reject(
            "boundary",
            fmt::format("the {} in {} do not match across a new {} end, so "
                        "undo the change, or start a new run in another "
                        "output.directory",
                        has_tree ? "blocks" : "fields on faces", checkpoint.path.string(), now));
      }
    }
  }
}

std::string extend_changes(const Stamp& checkpoint, const std::vector<Change>& changes) {
  std::string lines = checkpoint.changes;
  for (const Change& change : changes) {
    if (change.alters_physics()) {
      lines += fmt::format("{}{}: {}\n", line_start, checkpoint.step, change.describe());
    }
  }
  return lines;
}

bool passed_through(const Stamp& checkpoint, std::string_view later) {
  if (!later.starts_with(checkpoint.changes)) {
    return false;
  }
  later.remove_prefix(std::min(checkpoint.changes.size() + line_start.size(), later.size()));
  std::int64_t next_change = checkpoint.step;
  std::from_chars(later.data(), later.data() + later.size(), next_change);
  return next_change >= checkpoint.step;
}

}  // namespace lodestone::detail
