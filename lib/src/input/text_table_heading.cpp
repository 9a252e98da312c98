#include "input/text_table_heading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/words.hpp"
#include "lodestone/conventions.hpp"

namespace lodestone::detail::text {
namespace {

constexpr std::size_t longest_heading = 80;

bool is_in_name(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0;
}

bool opens_bracket(std::string_view text) { return text.starts_with('(') || text.starts_with('['); }

/// What the first brackets in `text` hold; empty if there are none.
std::string_view in_brackets(std::string_view text) {
  const std::size_t opening = text.find_first_of("([");
  if (opening == std::string_view::npos) {
    return {};
  }
  text.remove_prefix(opening + 1);
  return text.substr(0, text.find_first_of(")]"));
}

/// If `heading` is `name`, whatever its case and punctuation: the unit that follows, or else "".
std::optional<std::string> unit_after(std::string_view heading, std::string_view name) {
  const std::string lower = lower_case(heading.substr(0, longest_heading));
  std::size_t end = 0;
  for (const char letter : lower_case(name)) {
    if (!is_in_name(letter)) {
      continue;
    }
    while (end < lower.size() && !is_in_name(lower[end])) {
      ++end;
    }
    if (end == lower.size() || lower[end] != letter) {
      return std::nullopt;
    }
    ++end;
  }
  if (end < lower.size() && is_in_name(lower[end])) {
    return std::nullopt;
  }
  std::string_view rest = heading.substr(end);
  rest.remove_prefix(std::min(rest.find_first_not_of(" _/,.:)"), rest.size()));
  if (opens_bracket(rest)) {
    return std::string(in_brackets(rest));
  }
  return rest.empty() || is_unit(rest) ? std::optional<std::string>(rest) : std::nullopt;
}

/// Tells a unit that is not known, such as "1e15 N m" or "mi", from a remark such as "north".
bool looks_like_unit(std::string_view text) {
  const std::string word = lower_case(text.substr(0, text.find_first_of(" ,")));
  const bool is_direction = word == "up" || word == "down" || word == "east" || word == "west";
  return word.find_first_of("0123456789/") != std::string::npos ||
         (!word.empty() && word == lower_case(text) && word.size() <= 4 && !is_direction &&
          word != "-");
}

struct NameMatch {
  std::size_t position;
  std::string_view name;
  std::string unit;
  bool is_repeated;
};

/// The first cell that holds the first of `names` that any cell holds.
std::optional<NameMatch> find_name(const SplitLine& line, std::span<const std::string> names) {
  for (const std::string& name : names) {
    std::optional<NameMatch> match;
    for (std::size_t n = 0; n < line.cells.size(); ++n) {
      const std::optional<std::string> unit = unit_after(line.cells[n].text, name);
      if (unit && match) {
        match->is_repeated = true;
      } else if (unit) {
        match = NameMatch{n, name, *unit, false};
      }
    }
    if (match) {
      return match;
    }
  }
  return std::nullopt;
}

std::optional<NameMatch> find_column(const SplitLine& line, const TableColumn& column) {
  const std::optional<NameMatch> match = find_name(line, {&column.name, 1});
  return match ? match : find_name(line, column.other_names);
}

/// Among blanks, a unit in brackets belongs to the name before it.
SplitLine split_heading(std::string_view text, char separator, bool has_comments) {
  SplitLine line = split_line(text, separator, has_comments);
  if (has_tab_runs(line)) {
    close_gaps(line);
  }
  if (separator != blanks) {
    return line;
  }
  std::vector<Cell> joined;
  bool is_open = false;
  for (const Cell& cell : line.cells) {
    if (!joined.empty() && (is_open || opens_bracket(cell.text))) {
      joined.back().text += " " + cell.text;
    } else {
      joined.push_back(cell);
    }
    if (const std::size_t last = cell.text.find_last_of("()[]"); last != std::string::npos) {
      is_open = opens_bracket(cell.text.substr(last));
    }
  }
  line.cells = std::move(joined);
  return line;
}

}  // namespace

Heading::Heading(const std::vector<TableColumn>& columns, bool is_of_opening)
    : columns_(&columns), is_of_opening_(is_of_opening) {
  for (std::size_t n = 0; n < columns.size(); ++n) {
    places_.push_back({n});
  }
}

std::size_t Heading::reach() const {
  return places_.empty() ? 0 : std::ranges::max(places_, {}, &Place::position).position + 1;
}

std::size_t Heading::count_names(const SplitLine& line) const {
  return static_cast<std::size_t>(std::ranges::count_if(*columns_, [&](const TableColumn& column) {
    return find_column(line, column) || find_name(line, column.wrong_names);
  }));
}

void Heading::consider(std::string_view line, const std::string& origin) {
  SplitLine best{blanks};
  std::size_t most = 0;
  bool is_spreadsheet_row = false;  // a cell for each column, so that blanks lie inside the cells
  for (const char separator : separators_in(line)) {
    for (const bool has_comments : {true, false}) {  // "Station #" begins no comment.
      SplitLine split = split_heading(line, separator, has_comments);
      const bool is_wide = separator != blanks && split.filled_width() >= columns_->size();
      const std::size_t named = count_names(split);
      if (is_wide == is_spreadsheet_row ? named > most : is_wide) {
        most = named;
        best = std::move(split);
        is_spreadsheet_row = is_wide;
      }
    }
  }
  if ((most >= 2 && 2 * most >= columns_->size()) || (is_spreadsheet_row && !is_given())) {
    adopt(best, origin);
  } else if (is_given()) {
    take_units(split_line(line, line_.separator), origin);
  }
}

void Heading::take_units(const SplitLine& line, const std::string& origin) {
  for (std::size_t n = 0; n < places_.size(); ++n) {
    if (places_[n].position < line.cells.size()) {
      const std::string& cell = line.cells[places_[n].position].text;
      set_unit(n, is_unit(cell) && !opens_bracket(cell) ? cell : in_brackets(cell), origin);
    }
  }
}

void Heading::adopt(const SplitLine& line, const std::string& origin) {
  const auto reject = [&](std::size_t position, const std::string& problem) {
    throw InputError(fmt::format("{}: column {} is headed '{:.40}', {}. The columns are: {}",
                                 origin, position + 1, line.cells[position].text, problem,
                                 names_of(*columns_)));
  };
  const TableColumn* unnamed = nullptr;
  std::optional<std::size_t> moved;
  for (std::size_t n = 0; n < columns_->size(); ++n) {
    const TableColumn& column = (*columns_)[n];
    const std::optional<NameMatch> match = find_column(line, column);
    places_[n] = match ? Place{match->position, match->name} : Place{n};
    if (!match) {
      unnamed = &column;
      if (const std::optional<NameMatch> wrong = find_name(line, column.wrong_names)) {
        reject(wrong->position, "but this input asks for " + column.name +
                                    "; give that, or choose the format that the table has");
      }
      if (column.is_chosen && line.filled_width() > columns_->size()) {
        reject(n, "and none is headed " + column.name + "; choose one of them");
      }
      if (n < line.cells.size() && (!is_of_opening_ || line.filled_width() == columns_->size())) {
        set_unit(n, in_brackets(line.cells[n].text), origin);
      }
    } else if (match->is_repeated) {
      reject(match->position, "and so is a later one; rename one of them");
    } else {
      moved = match->position == n ? moved : match->position;
      set_unit(n, match->unit, origin);
    }
  }
  if (unnamed != nullptr && moved) {
    reject(*moved, "which is out of order, and none is headed " + unnamed->name +
                       "; name them all, or keep their order");
  }
  line_ = line;
  origin_ = origin;
}

void Heading::set_unit(std::size_t column, std::string_view unit, const std::string& origin) {
  try {
    const std::string& wanted = (*columns_)[column].unit;
    if (is_unit(unit) || is_unit(unit.substr(0, unit.find_first_of(" ,")))) {
      places_[column].factor = unit_factor(unit, wanted);
    } else if (is_unit(wanted) && looks_like_unit(unit)) {
      throw InputError(fmt::format("the unit '{}' is not known; give the values in {}, and say so",
                                   unit, wanted));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: column {} ({}): {}", origin, places_[column].position + 1,
                                 (*columns_)[column].name, error.what()));
  }
}

bool has_tab_runs(const SplitLine& line) {
  for (std::size_t n = line.separator == '\t' ? line.filled_width() : 0; n-- > 1;) {
    if (line.cells[n].text.empty() && !line.cells[n - 1].text.empty()) {
      return true;
    }
  }
  return false;
}

void close_gaps(SplitLine& line) {
  std::erase_if(line.cells, [](const Cell& cell) { return cell.text.empty(); });
}

}  // namespace lodestone::detail::text
