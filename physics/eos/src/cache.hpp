#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace lodestone::eos::detail {

/// The user's folder for Lodestone's cached files; empty if there is none.
std::filesystem::path default_cache_folder();

/// The `count` values in `file` if it is whole. Otherwise those of `compute`, which are then kept
/// there if the file can be written.
std::vector<double> cached(const std::filesystem::path& file, std::size_t count,
                           const std::function<std::vector<double>()>& compute);

}  // namespace lodestone::eos::detail
