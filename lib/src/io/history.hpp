#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace lodestone::detail {

inline constexpr std::string_view history_name = "history.csv";

using HistoryColumns = std::vector<std::pair<std::string, double>>;

/// Adds a row, and first the header if the file is new. The first columns are time and step.
/// Columns that the file lacks are added at its right, and a value that a row lacks is "nan".
void append_history(const std::filesystem::path& path, double time, std::int64_t step,
                    const HistoryColumns& columns);
/// Likewise for several rows of one time, which all have the same columns, in a single write.
void append_rows(const std::filesystem::path& path, double time, std::int64_t step,
                 const std::vector<HistoryColumns>& rows);

/// The header and the whole rows of `text` up to and including `step`, without the marks that an
/// editor on Windows leaves. Empty if `text` is not a history.
std::string history_until(std::string_view text, std::int64_t step);

}  // namespace lodestone::detail
