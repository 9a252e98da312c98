#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace lodestone {

/// Writes a PNG of `values` against `places`, which increase. Fewer than two points give no file.
void write_line_plot(const std::filesystem::path& path, const std::string& title,
                     const std::string& place_label, std::span<const double> places,
                     std::span<const double> values);

}  // namespace lodestone
