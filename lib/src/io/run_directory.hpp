#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint_header.hpp"

namespace lodestone::detail {

inline const std::string checkpoint_series = "checkpoint";
inline const std::string dump_series = "failure";

struct RunFile {
  std::filesystem::path path;
  std::string series;                 ///< empty for the history and a failure's dump
  std::optional<std::int64_t> index;  ///< of a numbered file
};

/// The files in `directory` that a run with these series writes, in order of index.
std::vector<RunFile> list_run_files(const std::filesystem::path& directory,
                                    const std::vector<std::string>& series);

/// A run's output folder as it was found. For one rank only.
class RunDirectory {
 public:
  RunDirectory(std::filesystem::path path, std::vector<std::string> snapshot_series);

  /// Whether writing here would replace or mix with files of a run other than `resumed`.
  bool holds_another_run(const std::optional<CheckpointHeader>& resumed) const;

  void remove_all() const;

  /// Moves what was written after `resumed` (everything, if there is none) to a new folder, which
  /// it returns if it was needed.
  std::optional<std::filesystem::path> rewind(const std::optional<CheckpointHeader>& resumed) const;

 private:
  std::filesystem::path path_;
  std::vector<RunFile> files_;
};

}  // namespace lodestone::detail
