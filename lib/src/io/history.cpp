#include "io/history.hpp"

#include <fmt/format.h>

#include <charconv>

#include "io/plain_file.hpp"

namespace lodestone::detail {
namespace {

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

}  // namespace

void append_history(const std::filesystem::path& path, double time, std::int64_t step,
                    const HistoryColumns& columns) {
  std::string header = "time,step";
  std::string row = fmt::format("{},{}", time, step);
  for (const auto& [name, value] : columns) {
    header.append(",").append(csv_cell(name));
    row += fmt::format(",{}", value);
  }
  if (!std::filesystem::exists(path)) {
    write_atomically(path, header + "\n");
  }
  const PlainFile file(path, PlainFile::Mode::update);
  file.replace_tail(file.size(), row + "\n");
}

std::string history_until(std::string_view text, std::int64_t step) {
  std::size_t kept = text.find('\n') + 1;
  for (std::size_t end = text.find('\n', kept); end != std::string_view::npos;
       end = text.find('\n', kept)) {
    const std::string_view row = text.substr(kept, end - kept);
    const std::string_view after_time = row.substr(row.find(',') + 1);
    std::int64_t row_step = 0;
    std::from_chars(after_time.data(), after_time.data() + after_time.size(), row_step);
    if (row_step > step) {
      break;
    }
    kept = end + 1;
  }
  return std::string(text.substr(0, kept));
}

}  // namespace lodestone::detail
