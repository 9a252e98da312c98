#pragma once

#include <filesystem>
#include <optional>

#include "io/file_job.hpp"

namespace lodestone::detail {

struct CheckpointHeader {
  std::filesystem::path path;
  Stamp stamp;
  Counts counters;
  Counts next_index;
  std::map<std::string, double> scalars{};
};

/// Throws an InputError if the file is unreadable or of a later format.
CheckpointHeader read_checkpoint_header(const std::filesystem::path& path);

/// The run that wrote a snapshot or checkpoint; none if the file cannot tell.
std::optional<std::string> read_run_id(const std::filesystem::path& path);

}  // namespace lodestone::detail
