#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <sstream>

#include "thin_losses.hpp"

namespace lodestone::solar::detail {
namespace {

/// Klimchuk, Patsourakos and Cargill's fit, from where the transfer leaves off.
LossCurve klimchuk(const Section& /*keys*/) {
  constexpr std::array<std::array<double, 3>, 7> fit{{{4.97, 1.09e-31, 2},
                                                      {5.67, 8.87e-17, -1},
                                                      {6.18, 1.90e-22, 0},
                                                      {6.55, 3.53e-13, -1.5},
                                                      {6.90, 3.46e-25, 1.0 / 3},
                                                      {7.63, 5.49e-16, -1},
                                                      {12, 1.96e-27, 0.5}}};
  LossCurve curve;
  for (const auto& [decades, factor, exponent] : fit) {
    curve.push_back(
        {curve.empty() ? 2e4 : curve.back().to, std::pow(10, decades), std::log(factor), exponent});
  }
  return curve;
}

struct Row {
  int line;
  std::vector<double> numbers;  ///< none if the line holds anything else
};

std::vector<Row> read_rows(std::istream& file) {
  std::vector<Row> rows;
  int line = 0;
  for (std::string text; std::getline(file, text);) {
    std::istringstream words(++line == 1 && text.starts_with("\xef\xbb\xbf") ? text.substr(3)
                                                                             : text);
    Row row{line, {}};
    bool numeric = true;
    for (std::string word; words >> word;) {
      const char* end = word.data() + word.size();
      double& number = row.numbers.emplace_back();
      const auto [stop, error] = std::from_chars(word.data(), end, number);
      numeric = numeric && error == std::errc() && stop == end && std::isfinite(number);
    }
    if (!row.numbers.empty()) {
      rows.push_back(numeric ? row : Row{line, {}});
    }
  }
  return rows;
}

/// A count, and then that many lines of temperature and loss.
LossCurve table(const Section& keys) {
  const auto path = keys.require<std::string>("path");
  std::error_code unreadable;
  if (std::filesystem::file_size(path, unreadable) > (1 << 20)) {  // as it is after an error
    keys.reject("path", "name a readable text file of at most 1 MiB");
  }
  std::ifstream file(path);
  const std::vector<Row> rows = read_rows(file);
  if (rows.size() < 3 || rows[0].numbers != std::vector{static_cast<double>(rows.size() - 1)}) {
    keys.reject("path",
                fmt::format("{}:{}: give the number of rows that follow, 2 or more, as UTF-8 text",
                            path, rows.empty() ? 1 : rows[0].line));
  }
  LossCurve curve;
  for (std::size_t n = 1; n < rows.size(); ++n) {
    const std::vector<double>& last = rows[n - 1].numbers;
    const std::vector<double>& next = rows[n].numbers;
    if (next.size() != 2 || next[0] <= (n > 1 ? last[0] : 0) || next[1] <= 0) {
      keys.reject(
          "path",
          fmt::format("{}:{}: give a higher temperature and a positive loss, with a space between",
                      path, rows[n].line));
    }
    if (n > 1) {
      const double exponent = std::log(next[1] / last[1]) / std::log(next[0] / last[0]);
      curve.push_back(
          {last[0], next[0], std::log(last[1]) - exponent * std::log(last[0]), exponent});
    }
  }
  return curve;
}

}  // namespace

Registry<LossCurve> builtin_losses() {
  Registry<LossCurve> losses;
  losses.add("klimchuk", klimchuk);
  losses.add("table", table);
  losses.add("none", [](const Section& /*keys*/) { return LossCurve(); });
  return losses;
}

}  // namespace lodestone::solar::detail
