#pragma once

// Text as Fortran's list-directed input reads it.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lodestone/input.hpp"

namespace lodestone::seismic::detail {

/// The lines of a file, without a byte-order mark or line ends. Throws an InputError if it cannot
/// be read, is not text, or has more than `most_bytes`.
std::vector<std::string> read_lines(const std::filesystem::path& path, std::uintmax_t most_bytes);

/// The items before any comment, up to `most` of them, split at blanks, tabs and commas and freed
/// of their quotes. None if a quote is left open.
std::optional<std::vector<std::string>> split_items(std::string_view line,
                                                    std::size_t most = std::string::npos);

/// Whether a comma between digits would split a number in a line that blanks already divide.
bool has_decimal_comma(std::string_view line);

/// Such as 1, 1., .5, 1.e15 or 7.5d-3. None unless the whole item is a finite number.
std::optional<double> parse_real(std::string_view item);
/// An optional dot, then T or F in either case, then anything.
std::optional<bool> parse_logical(std::string_view item);

std::string lower_case(std::string text);

/// One record of a table. Every failure is an InputError that names its line.
class Row {
 public:
  Row(std::string origin, std::string_view line, std::string_view columns);

  const std::string& origin() const { return origin_; }
  const std::string& word(std::size_t column) const { return items_.at(column); }
  double number(std::size_t column, Bounds bounds = {}) const;
  [[noreturn]] void reject(std::size_t column, std::string_view remedy) const;

 private:
  std::string origin_;
  std::string_view columns_;
  std::vector<std::string> items_;
};

/// Visits the records of the table that `keys` gives as `file` or else as `rows`, and returns
/// their number. `columns` names the items that each must have, with blanks between the names.
int for_each_row(const Section& keys, std::string_view columns,
                 const std::function<void(const Row&)>& visit);

}  // namespace lodestone::seismic::detail
