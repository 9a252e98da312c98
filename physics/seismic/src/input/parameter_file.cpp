#include "input/parameter_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "input/fortran_text.hpp"

namespace lodestone::seismic::detail {

ParameterFile::ParameterFile(const std::filesystem::path& path) : name_(path.string()) {
  for (std::size_t number = 0; const std::string& line : read_lines(path, 1 << 20)) {
    add(line, ++number);
  }
  if (entries_.empty()) {
    throw InputError(name_ + ": no line has the form key = value; name an OpenSWPC parameter file");
  }
  strict_ = logical("strict_mode", false);
}

void ParameterFile::add(const std::string& line, std::size_t number) {
  const std::size_t first = line.find_first_not_of(" \t");
  if (first == std::string::npos || line[first] == '!' || line[first] == '#') {
    return;
  }
  const std::size_t end = line.find_first_of(" \t=", first);
  const std::size_t equals = line.find_first_not_of(" \t", end);
  if (equals == std::string::npos || line[equals] != '=' || end == first) {
    warnings_.push_back(
        fmt::format("{}:{}: the line is not key = value, and has no effect", name_, number));
    return;
  }
  const Entry entry{line.substr(first, end - first), line.substr(equals + 1), number};
  const std::string key = lower_case(entry.spelling);
  const auto [held, added] = entries_.emplace(key, entry);
  if (added) {
    return;
  }
  // OpenSWPC takes the first line that spells the key in lower case.
  const bool replaces = held->second.spelling != key && entry.spelling == key;
  warnings_.push_back(fmt::format("{}: {:.100} is on lines {} and {}; the {} holds", name_, key,
                                  held->second.line, number, replaces ? "second" : "first"));
  if (replaces) {
    held->second = entry;
  }
}

bool ParameterFile::has(const std::string& key) const { return entries_.contains(key); }

std::string ParameterFile::origin(const std::string& key) const {
  return has(key) ? fmt::format("{}:{} ({})", name_, entries_.at(key).line, key)
                  : fmt::format("{} (which lacks {})", name_, key);
}

void ParameterFile::reject(const std::string& key, const std::string& remedy) const {
  throw InputError(origin(key) + ": " + remedy);
}

std::optional<std::string> ParameterFile::item(const std::string& key) {
  if (!has(key)) {
    if (strict_) {
      reject(key, "strict_mode asks for every key in use; add it");
    }
    return std::nullopt;
  }
  Entry& entry = entries_.at(key);
  if (!std::exchange(entry.used, true) && entry.spelling != key) {
    warnings_.push_back(
        fmt::format("{}: OpenSWPC would ignore the spelling {}", origin(key), entry.spelling));
  }
  const auto items = split_items(entry.value, 1);
  if (!items || items->empty()) {
    reject(key, items ? "give a value after the =" : "a quote is not closed");
  }
  return items->front();
}

std::string ParameterFile::text(const std::string& key, const std::string& fallback) {
  std::string value = item(key).value_or(fallback);
  if (has(key) && value.find('/') != std::string::npos &&
      entries_.at(key).value.find_first_of("'\"") > entries_.at(key).value.find('/')) {
    warnings_.push_back(origin(key) + ": without quotes, OpenSWPC would end this at the first /");
  }
  for (std::size_t open = 0; (open = value.find("${", open)) != std::string::npos;) {
    const std::size_t close = value.find('}', open);
    const std::string name = value.substr(open + 2, close - open - 2);
    const char* const found = close == std::string::npos ? nullptr : std::getenv(name.c_str());
    if (found == nullptr) {
      reject(key, fmt::format("set the environment variable in ${{{:.100}}}", name));
    }
    value.replace(open, close - open + 1, found);
    open += std::string_view(found).size();
  }
  return value.erase(value.find_last_not_of(' ') + 1);
}

double ParameterFile::real(const std::string& key, double fallback) {
  const std::optional<std::string> word = item(key);
  if (word && has_decimal_comma("= " + entries_.at(key).value)) {
    reject(key,
           "a comma stands between digits; write decimals with a point, and no thousands mark");
  }
  const std::optional<double> value = word ? parse_real(*word) : fallback;
  if (!value) {
    reject(key, fmt::format("'{:.100}' is not a number such as 0.5, 1.e15 or 7.5d-3", *word));
  }
  return *value;
}

int ParameterFile::whole(const std::string& key, int fallback) {
  const double value = real(key, fallback);
  if (value != std::trunc(value) || std::abs(value) > 2e9) {
    reject(key, "expected a whole number of at most 2e9");
  }
  return static_cast<int>(value);
}

bool ParameterFile::logical(const std::string& key, bool fallback) {
  const std::optional<std::string> word = item(key);
  const std::optional<bool> value = word ? parse_logical(*word) : fallback;
  if (!value) {
    reject(key, fmt::format("'{:.100}' is neither .true. nor .false.", *word));
  }
  return *value;
}

std::vector<std::string> ParameterFile::unused() const {
  std::map<std::size_t, std::string> by_line;
  for (const auto& [key, entry] : entries_) {
    if (!entry.used) {
      by_line[entry.line] = entry.spelling.substr(0, 100);
    }
  }
  std::vector<std::string> keys;
  keys.reserve(by_line.size());
  for (const auto& line : by_line) {
    keys.push_back(line.second);
  }
  return keys;
}

}  // namespace lodestone::seismic::detail
