#include "input/text_table_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "input/words.hpp"

namespace lodestone::detail::text {
namespace {

bool is_choice(const TableColumn& column, std::string_view word) {
  return std::ranges::count(column.choices, lower_case(word)) > 0;
}

bool suits(const TableColumn& column, const Cell& cell) {
  if (!column.is_text) {
    return number_in(cell).has_value();
  }
  return column.choices.empty()
             ? !cell.text.empty() && !is_error_value(cell.text) && is_printable(cell.text)
             : is_choice(column, cell.text);
}

std::string remedy_for(const TableColumn& column, const std::string& word) {
  if (word.empty()) {
    return "fill it in";
  }
  if (is_error_value(word)) {
    return "that is a spreadsheet's error; mend its formula";
  }
  if (!column.choices.empty()) {
    return fmt::format("expected one of {}", fmt::join(column.choices, ", "));
  }
  if (column.is_text) {
    return "it is not plain text in UTF-8; save the file as that";
  }
  if (std::ranges::any_of(" ,.'", [&](char mark) { return has_thousands(word, mark); }) &&
      word.find_first_not_of("0123456789 ,.'+-") == std::string::npos) {
    return "write the number without a mark for thousands";
  }
  return fmt::format("expected a finite number{}{}; a line of remarks begins with #",
                     column.unit.empty() ? "" : " of ", column.unit);
}

}  // namespace

TableLine::TableLine(std::string_view text, const Heading& heading, char separator)
    : heading_(&heading), line_(split_line(text, separator)) {
  const SplitLine& names = heading.line();
  follows_heading_ = separator == names.separator && separator != blanks && line_.cells.size() > 1;
  if (separator == '\t') {
    const bool names_are_spread =
        !names.cells.empty() && names.cells.back().position >= names.cells.size();
    follows_heading_ &= !names_are_spread && names.cells.size() == line_.cells.size();
    if (!follows_heading_) {
      tab_width_ = line_.cells.size();
      close_gaps(line_);
    }
  } else if (separator == blanks) {
    join_words_of_names();
  }
  for (std::size_t n = 0; n < heading.columns().size(); ++n) {
    const Cell* held = heading.columns()[n].is_text ? nullptr : find_cell(n);
    numbers_.push_back((held == nullptr ? std::nullopt : number_in(*held)).value_or(std::nan("")));
    fit_ += is_fit(n) ? 1 : 0;
  }
  for (std::size_t n = 0; n < std::min(heading.reach(), line_.cells.size()); ++n) {
    has_decimal_comma_ |= line_.cells[n].before_decimal_comma;
  }
}

TableLine::TableLine(std::string_view text, const Heading& heading)
    : TableLine(text, heading, separators_in(text).front()) {
  for (const char separator : separators_in(text).substr(1)) {
    if (is_sound() || follows_heading_ || (is_long_enough() && has_spaced_thousands())) {
      return;
    }
    TableLine other(text, heading, separator);
    if (other.is_sound() || other.follows_heading_ || (!is_long_enough() && other.fit_ > fit_)) {
      *this = std::move(other);
    }
  }
}

/// Among blanks, a name such as St Paul reaches up to the choice that the next column holds.
void TableLine::join_words_of_names() {
  const std::vector<TableColumn>& columns = heading_->columns();
  std::vector<Cell>& cells = line_.cells;
  for (std::size_t n = 0; n + 1 < columns.size(); ++n) {
    const std::size_t at = heading_->place(n).position;
    if (!columns[n].is_text || columns[n + 1].choices.empty() || at >= cells.size() ||
        heading_->place(n + 1).position != at + 1 || begins_like_number(cells[at].text)) {
      continue;
    }
    const auto second = cells.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    const auto choice = std::find_if(second, cells.end(), [&](const Cell& word) {
      return word.text.empty() || is_choice(columns[n + 1], word.text);
    });
    if (choice != cells.end()) {
      std::for_each(second, choice, [&](const Cell& word) { cells[at].text += " " + word.text; });
      cells.erase(second, choice);
    }
  }
}

const Cell* TableLine::find_cell(std::size_t column) const {
  return heading_->place(column).position < line_.cells.size() ? &cell(column) : nullptr;
}

bool TableLine::is_fit(std::size_t column) const {
  const TableColumn& kind = heading_->columns()[column];
  const Cell* held = find_cell(column);
  return held != nullptr && kind.is_text ? suits(kind, *held) : !std::isnan(numbers_[column]);
}

bool TableLine::is_long_enough() const {
  return std::max(line_.cells.size(), tab_width_) >= heading_->reach();
}

bool TableLine::has_spaced_thousands() const {
  return std::ranges::any_of(line_.cells,
                             [](const Cell& held) { return has_thousands(held.text, ' '); });
}

// A damaged first row must not pass for a title, so a cell need only resemble its kind.
bool TableLine::looks_like_row() const {
  std::size_t telling = 0;
  std::size_t filled = 0;
  std::size_t alike = 0;
  for (std::size_t n = 0; n < heading_->columns().size(); ++n) {
    const TableColumn& column = heading_->columns()[n];
    const Cell* held = find_cell(n);
    if (column.is_text && column.choices.empty()) {
      continue;
    }
    ++telling;
    if (held != nullptr && !held->text.empty()) {
      ++filled;
      alike += is_fit(n) || begins_like_number(held->text) || is_error_value(held->text) ? 1 : 0;
    }
  }
  if (heading_->is_given()) {
    return alike > 0 || filled == 0;
  }
  // A heading may name a column by a number, such as a wavelength.
  return (2 * alike >= telling || 2 * alike > filled) &&
         (alike == telling || heading_->count_names(line_) < heading_->columns().size());
}

std::string TableLine::fault(bool skips_surplus) const {
  if (has_decimal_comma_) {
    return "a comma stands between digits, but blanks divide the cells; write decimals with a "
           "point";
  }
  if (std::string problem = fault_of_length(skips_surplus); !problem.empty()) {
    return problem;
  }
  for (std::size_t n = 0; !is_sound() && n < heading_->columns().size(); ++n) {
    if (!is_fit(n)) {
      return fault_of_cell(n);
    }
  }
  return "";
}

std::string TableLine::fault_of_length(bool skips_surplus) const {
  const std::size_t filled = line_.filled_width();
  const std::size_t named = heading_->line().cells.size();
  if (line_.has_open_quote && line_.cells.size() < heading_->reach()) {
    return "a quote is not closed; keep each cell on one line";
  }
  const bool may_be_longer = skips_surplus && !(follows_heading_ && line_.separator == ',');
  const bool is_too_long = !may_be_longer && filled > std::max(named, heading_->reach());
  if (is_long_enough() && !is_too_long) {
    return "";
  }
  return fmt::format(
      "the row has {} cell(s), but needs {}{}: {}{}", filled, std::max(named, heading_->reach()),
      heading_->is_given() ? ", as at " + heading_->origin() : "", names_of(heading_->columns()),
      is_too_long && line_.separator == ',' ? ". Between commas, write decimals with a point" : "");
}

std::string TableLine::fault_of_cell(std::size_t column) const {
  const std::vector<TableColumn>& columns = heading_->columns();
  // A row that fails with its tabs closed up may be better explained by a gap between two of them.
  std::optional<std::size_t> gap;
  bool rest_suits = true;
  for (std::size_t n = 0; tab_width_ >= heading_->reach() && n < columns.size(); ++n) {
    const auto held = std::ranges::find(line_.cells, heading_->place(n).position, &Cell::position);
    if (held == line_.cells.end()) {
      gap = gap.value_or(n);
    } else {
      rest_suits = rest_suits && suits(columns[n], *held);
    }
  }
  if (gap && (rest_suits || line_.cells.size() < heading_->reach())) {
    return describe_cell(heading_->place(*gap).position, columns[*gap], "") + ": " +
           remedy_for(columns[*gap], "");
  }
  const Cell& held = cell(column);
  return describe_cell(held.position, columns[column], held.text) + ": " +
         remedy_for(columns[column], held.text);
}

std::string describe_cell(std::size_t position, const TableColumn& column, std::string_view text) {
  std::string shown(text.substr(0, 100));
  if (!is_printable(shown)) {
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  }
  return fmt::format("column {} ({}) is {}", position + 1, column.name,
                     text.empty() ? "empty" : "'" + shown + "'");
}

}  // namespace lodestone::detail::text
