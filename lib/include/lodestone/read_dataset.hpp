#pragma once

// Reading HDF5 files into host memory. Every failure is an InputError that names the file.

#include <filesystem>
#include <string>
#include <vector>

#include "lodestone/range.hpp"

namespace lodestone {

bool has_dataset(const std::filesystem::path& file, const std::string& name);

/// A whole dataset of one dimension.
std::vector<double> read_list(const std::filesystem::path& file, const std::string& name);

/// The part `box`, with x fastest, of a dataset that must have this shape, stored as (z, y, x).
std::vector<double> read_box(const std::filesystem::path& file, const std::string& name,
                             Index shape, const Range& box);

}  // namespace lodestone
