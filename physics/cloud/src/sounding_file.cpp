// The input_sounding format of CM1 and WRF.

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <fstream>
#include <span>
#include <sstream>
#include <system_error>

#include "lodestone/cloud/modules.hpp"

namespace lodestone::cloud {
namespace {

constexpr std::size_t largest_sounding = 4 << 20;

struct Quantity {
  const char* name;
  const char* unit;
  double lowest;
  double highest;
};

constexpr Quantity theta_column{"potential temperature", "K", 150, 5000};
constexpr Quantity vapour_column{"mixing ratio", "g/kg", 0, 60};
constexpr std::array<Quantity, 3> surface_columns{
    {{"surface pressure", "hPa", 300, 1200}, theta_column, vapour_column}};
constexpr std::array<Quantity, 5> level_columns{{{"height", "m", 0, 2e5},
                                                 theta_column,
                                                 vapour_column,
                                                 {"u", "m/s", -300, 300},
                                                 {"v", "m/s", -300, 300}}};

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(largest_sounding + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw InputError(fmt::format("{}: cannot read the sounding: {}", path.string(),
                                 std::generic_category().message(errno)));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > largest_sounding) {
    throw InputError(path.string() + ": larger than 4 MiB, the limit for a sounding");
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError(path.string() + ": binary or UTF-16; save the sounding as plain UTF-8 text");
  }
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// As Fortran reads a list, up to any comment.
std::vector<std::string> words_of(std::string line) {
  line.erase(std::min(line.find_first_of("#!"), line.size()));
  std::ranges::replace(line, ',', ' ');
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

double number_of(const std::string& word, const Quantity& quantity, const std::string& place) {
  std::string text = word.substr(word.starts_with('+') ? 1 : 0);
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() ||
      !(value >= quantity.lowest && value <= quantity.highest)) {
    throw InputError(fmt::format("{}: the {} is '{:.40}'; give a number from {} to {}, in {}",
                                 place, quantity.name, word, quantity.lowest, quantity.highest,
                                 quantity.unit));
  }
  return value;
}

std::vector<double> numbers_of(const std::vector<std::string>& words,
                               std::span<const Quantity> columns, const std::string& place) {
  if (words.size() != columns.size()) {
    std::string wanted;
    for (const Quantity& column : columns) {
      wanted += fmt::format("{}{} ({})", wanted.empty() ? "" : ", ", column.name, column.unit);
    }
    throw InputError(
        fmt::format("{}: found {} value(s), but this line needs {}: {}. Write decimals with a "
                    "point, and begin a title with #",
                    place, words.size(), columns.size(), wanted));
  }
  std::vector<double> values(words.size());
  for (std::size_t n = 0; n < words.size(); ++n) {
    values[n] = number_of(words[n], columns[n], place);
  }
  return values;
}

}  // namespace

Sounding read_sounding(const std::filesystem::path& path) {
  std::istringstream text(contents_of(path));
  std::optional<Level> surface;
  Sounding sounding;
  std::vector<Level>& levels = sounding.levels;
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    const std::vector<std::string> words = words_of(line);
    if (words.empty()) {
      continue;
    }
    const std::string place = fmt::format("{}:{}", path.string(), number);
    if (!surface) {
      const std::vector<double> values = numbers_of(words, surface_columns, place);
      sounding.surface_pressure = 100 * values[0];
      surface = Level{0, values[1], values[2] / 1000};
      continue;
    }
    const std::vector<double> values = numbers_of(words, level_columns, place);
    if (levels.empty() && values[0] > 0) {
      levels.push_back(
          {0, surface->potential_temperature, surface->vapour, 0, values[3], values[4]});
    }
    if (!levels.empty() && values[0] <= levels.back().height) {
      throw InputError(fmt::format("{}: the height {} m follows {} m; list the levels upwards",
                                   place, values[0], levels.back().height));
    }
    levels.push_back({values[0], values[1], values[2] / 1000, 0, values[3], values[4]});
  }
  if (levels.size() < 2) {
    throw InputError(fmt::format(
        "{}:{}: the sounding ends; it needs a surface line and a level above the ground",
        path.string(), std::max(number, 1)));
  }
  return sounding;
}

}  // namespace lodestone::cloud
