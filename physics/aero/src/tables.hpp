#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lodestone/input.hpp"

namespace lodestone::aero::detail {

/// Where the solver's own files go; nothing if output is off.
std::optional<std::filesystem::path> output_folder(const Input& input);

/// `values` holds the rows one after another.
void write_table(const std::filesystem::path& path, const std::vector<std::string>& columns,
                 const std::vector<double>& values);

}  // namespace lodestone::aero::detail
