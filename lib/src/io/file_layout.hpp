#pragma once

#include <filesystem>

#include "io/file_job.hpp"

namespace lodestone::detail {

inline constexpr std::int64_t format_version = 1;

/// Creates the file with everything in it but the values of the fields.
void create_layout(const FileJob& job, const std::filesystem::path& path);

}  // namespace lodestone::detail
