#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lodestone::detail {

std::string lower_case(std::string_view text);

/// Edits that turn `a` into `b`; swapping two neighbouring letters counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The candidate that `word` most likely misspells, if any is close.
std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates);

}  // namespace lodestone::detail
