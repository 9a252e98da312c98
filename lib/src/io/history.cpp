#include "io/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "lodestone/error.hpp"
#include "lodestone/files.hpp"

namespace lodestone::detail {
namespace {

using Cells = std::vector<std::string>;

constexpr std::string_view no_value = "nan";

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted.append(letter == '"' ? 2 : 1, letter == '\n' || letter == '\r' ? ' ' : letter);
  }
  return quoted + '"';
}

/// The cells of the file's first line, with their quotes.
Cells read_header(const std::filesystem::path& path) {
  std::string line;
  if (std::ifstream file(path, std::ios::binary); !std::getline(file, line)) {
    throw RunError("cannot read the header of " + path.string());
  }
  Cells header(1);
  bool quoted = false;
  for (const char letter : line) {
    quoted = quoted != (letter == '"');
    if (letter == ',' && !quoted) {
      header.emplace_back();
    } else {
      header.back() += letter;
    }
  }
  return header;
}

/// Puts `values` in the order of `header`, which gains the names that it lacks.
Cells arranged(const HistoryColumns& values, Cells& header) {
  Cells row(header.size());
  for (const auto& [name, value] : values) {
    const std::string cell = csv_cell(name);
    std::size_t column = 2;  // after time and step
    while (column < header.size() && (header[column] != cell || !row[column].empty())) {
      ++column;
    }
    if (column == header.size()) {
      header.push_back(cell);
      row.emplace_back();
    }
    row[column] = fmt::format("{}", value);
  }
  std::ranges::replace(row, "", no_value);
  return row;
}

/// The rows of `text`, each with `count` more cells.
std::string widened_rows(std::string_view text, std::size_t count) {
  const std::string padding = fmt::format(",{}\n", fmt::join(std::vector(count, no_value), ","));
  std::string rows;
  for (const char letter : text.substr(text.find('\n') + 1)) {
    letter == '\n' ? rows += padding : rows += letter;
  }
  return rows;
}

}  // namespace

void append_history(const std::filesystem::path& path, double time, std::int64_t step,
                    const HistoryColumns& columns) {
  append_rows(path, time, step, {columns});
}

void append_rows(const std::filesystem::path& path, double time, std::int64_t step,
                 const std::vector<HistoryColumns>& rows) {
  const bool exists = std::filesystem::exists(path);
  Cells header = exists ? read_header(path) : Cells{"time", "step"};
  const std::size_t old_width = header.size();
  std::string added;
  for (const HistoryColumns& columns : rows) {
    Cells cells = arranged(columns, header);
    cells.at(0) = fmt::format("{}", time);
    cells.at(1) = fmt::format("{}", step);
    added += fmt::format("{}\n", fmt::join(cells, ","));
  }
  if (exists && header.size() == old_width) {
    append_to_file(path, added);
    return;
  }
  const std::string kept = exists ? widened_rows(read_text(path), header.size() - old_width) : "";
  write_atomically(path, fmt::format("{}\n{}{}", fmt::join(header, ","), kept, added));
}

std::string history_until(std::string_view text, std::int64_t step) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string clean(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  std::erase(clean, '\r');
  if (!clean.starts_with("time,step,")) {
    return "";
  }
  std::size_t kept = clean.find('\n') + 1;
  for (std::size_t end = clean.find('\n', kept); end != std::string::npos;
       end = clean.find('\n', kept)) {
    const std::string_view row = std::string_view(clean).substr(kept, end - kept);
    const std::string_view after_time = row.substr(row.find(',') + 1);
    std::int64_t row_step = step + 1;  // so that a line of anything else ends the rows
    std::from_chars(after_time.data(), after_time.data() + after_time.size(), row_step);
    if (row_step > step) {
      break;
    }
    kept = end + 1;
  }
  clean.resize(kept);
  return clean;
}

}  // namespace lodestone::detail
