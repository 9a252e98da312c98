#include "loss_curves.hpp"

#include <fmt/format.h>

#include <cmath>

#include "lodestone/text_table.hpp"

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

/// No gas radiates thinly below this, in K. A table that ends there is in log T, MK or keV.
constexpr double coolest_table = 1000;

TableFormat curve_format(const TableColumn& values) {
  return {.columns = {{"temperature",
                       "K",
                       {"T", "Te", "temp", "log T", "log10 T", "log temperature", "logte"}},
                      values},
          .opening = {{"count"}},
          .opening_is_optional = true,
          .most_bytes = 1 << 20};
}

/// A column holds logarithms if its heading says so.
double curve_value(const TableRow& row, std::size_t column, const std::string& name,
                   bool may_be_zero) {
  if (row.heading(column).starts_with("log")) {
    return std::pow(10, row.number(column, between(-300, 300)));
  }
  if (row.number(column) < 0 || (row.number(column) == 0 && !may_be_zero)) {
    row.reject(
        column,
        fmt::format(
            "it must be above 0; if these are logarithms, head the columns 'log T' and 'log {}'",
            name));
  }
  return row.number(column);
}

/// Rows of a temperature and a value, which their count may precede. The curve is zero from the row
/// before a zero to the row after it.
LossCurve read_curve(const std::string& path, const TableColumn& values, bool with_zeros) {
  LossCurve curve;
  std::optional<std::pair<double, std::string>> count;  // with its origin
  std::optional<std::pair<double, double>> last;
  int rows = 0;
  std::string end = path + ":1";
  read_table(path, curve_format(values), [&](const TableRow& row) {
    end = row.origin();
    if (row.is_opening()) {
      count = {row.number(0), row.origin()};
      return;
    }
    if (values.is_chosen && values.name != "response" && row.heading(1).empty()) {
      row.reject(1, "no column is headed " + values.name + "; name one that is");
    }
    const double temperature = curve_value(row, 0, values.name, false);
    const double loss = curve_value(row, 1, values.name, with_zeros);
    if (last && temperature <= last->first) {
      row.reject(0, "list the rows by rising temperature");
    }
    if (last && last->second > 0 && loss > 0) {
      const auto [from, from_loss] = *last;
      const double exponent = std::log(loss / from_loss) / std::log(temperature / from);
      curve.push_back(
          {from, temperature, std::log(from_loss) - exponent * std::log(from), exponent});
    }
    last = {temperature, loss};
    ++rows;
  });
  if (curve.empty()) {
    throw InputError(end + ": the table ends; give two or more rows of temperature and " +
                     values.name);
  }
  if (count && count->first != rows) {
    throw InputError(fmt::format("{}: a number alone is the count of rows, but {} follow, not {}",
                                 count->second, rows, count->first));
  }
  if (curve.back().to < coolest_table) {
    throw InputError(fmt::format(
        "{}: the table ends at {} K, so it seems to be in log T; give temperatures in K, or head "
        "the columns 'log T' and '{}'",
        end, curve.back().to, values.name));
  }
  return curve;
}

LossCurve read_curve_under(const Section& keys, const char* key, const TableColumn& values,
                           bool with_zeros) {
  const auto path = keys.require<std::filesystem::path>(key);
  try {
    return read_curve(path, values, with_zeros);
  } catch (const InputError& error) {
    keys.reject(key, error.what());
  }
}

LossCurve table(const Section& keys) {
  return read_curve_under(keys, "path",
                          {"loss",
                           "erg cm3/s",
                           {"losses", "Lambda", "Λ", "cooling", "log loss", "log10 loss",
                            "log Lambda", "log10 Lambda", "log Λ", "log10 Λ"}},
                          false);
}

}  // namespace

LossCurve read_response(const Section& keys) {
  const auto name = keys.get<std::string>("column", "response");
  const TableColumn values{
      .name = name, .other_names = {"log " + name, "log10 " + name}, .is_chosen = true};
  return read_curve_under(keys, "response", values, true);
}

Registry<LossCurve> builtin_losses() {
  Registry<LossCurve> losses;
  losses.add("klimchuk", klimchuk);
  losses.add("table", table);
  losses.add("none", [](const Section& /*keys*/) { return LossCurve(); });
  return losses;
}

}  // namespace lodestone::solar::detail
