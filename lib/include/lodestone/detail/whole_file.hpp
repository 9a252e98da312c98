#pragma once

// Every failure is a RunError that names the file.

#include <filesystem>
#include <string>
#include <string_view>

namespace lodestone::detail {

std::string read_text(const std::filesystem::path& path);

/// The file appears by renaming, so that a killed run leaves it whole or as it was.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace lodestone::detail
