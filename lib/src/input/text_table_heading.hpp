#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/text_cells.hpp"
#include "lodestone/text_table.hpp"

namespace lodestone::detail::text {

/// Where a file has the columns of a format, and in which units. Until a heading says otherwise,
/// that is as the format has them.
class Heading {
 public:
  struct Place {
    std::size_t position;
    std::string_view name{};  ///< the one of the column's names that the heading uses
    double factor = 1;
  };

  /// The heading of an opening row may be meant for the wider rows below it.
  explicit Heading(const std::vector<TableColumn>& columns, bool is_of_opening = false);

  /// Takes a line above the rows for what it is: names of columns, their units, or a title.
  void consider(std::string_view line, const std::string& origin);

  const std::vector<TableColumn>& columns() const { return *columns_; }
  const Place& place(std::size_t column) const { return places_[column]; }
  /// The number of cells that a row needs.
  std::size_t reach() const;

  bool is_given() const { return !origin_.empty(); }
  const std::string& origin() const { return origin_; }
  /// The cells of the line of names.
  const SplitLine& line() const { return line_; }

  /// How many of the columns the cells of a line name.
  std::size_t count_names(const SplitLine& line) const;

 private:
  /// From a row below the names.
  void take_units(const SplitLine& line, const std::string& origin);
  void adopt(const SplitLine& line, const std::string& origin);
  void set_unit(std::size_t column, std::string_view unit, const std::string& origin);

  const std::vector<TableColumn>* columns_;
  bool is_of_opening_;
  std::vector<Place> places_;
  SplitLine line_{blanks};
  std::string origin_;
};

/// Whether tabs divide the line, and two of them meet between cells that are filled.
bool has_tab_runs(const SplitLine& line);

/// Drops the empty cells of a line whose tabs only line it up.
void close_gaps(SplitLine& line);

}  // namespace lodestone::detail::text
