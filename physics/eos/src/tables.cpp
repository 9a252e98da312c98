#include <fmt/format.h>

#include "cache.hpp"
#include "lodestone/binary_file.hpp"
#include "lodestone/eos/detail/saha.hpp"
#include "lodestone/eos/gas_table.hpp"

namespace lodestone::eos {
namespace {

using namespace detail;
using Functions = std::array<double, gas_function_count>;

GasTable make_table(TableAxis energy, TableAxis density, double energy_zero,
                    const std::vector<double>& values) {
  return {Table("lodestone::eos::table", energy, density, values), energy_zero};
}

/// Change the first number in this name with anything that changes the table.
std::string saha_cache_name(double metallicity) {
  return fmt::format("saha-2{:+}.table", metallicity + 0.0);
}

const TableAxis saha_energy{std::log(8e10), std::log(2e17), 3800};
const TableAxis saha_density{std::log(1e-19), std::log(1e-2), 300};

/// The cubic through four points, from `first` on, at `x`.
Functions cubic_at(double x, const std::vector<double>& xs, const std::vector<Functions>& ys,
                   std::size_t first) {
  Functions result{};
  for (std::size_t n = first; n < first + 4; ++n) {
    double weight = 1;
    for (std::size_t other = first; other < first + 4; ++other) {
      weight *= other == n ? 1 : (x - xs[other]) / (xs[n] - xs[other]);
    }
    for (std::size_t function = 0; function < result.size(); ++function) {
      result[function] += weight * ys[n][function];
    }
  }
  return result;
}

/// The energy is an explicit function of the temperature, so each row is found along a list of
/// temperatures and then moved to the table's energies.
std::vector<double> compute_saha(double metallicity) {
  const TableAxis temperatures{std::log(600.0), std::log(1.2e9), 1900};
  std::vector<Isotherm> isotherms;
  isotherms.reserve(temperatures.points);
  for (int n = 0; n < temperatures.points; ++n) {
    isotherms.emplace_back(std::exp(temperatures[n]), metallicity);
  }
  const std::size_t size = std::size_t{1} * saha_energy.points * saha_density.points;
  std::vector<double> values(gas_function_count * size);
  std::vector<double> xs(isotherms.size());
  std::vector<Functions> ys(isotherms.size());
  for (std::size_t element = 0; element < size;) {
    const double density = std::exp(saha_density[static_cast<int>(element / saha_energy.points)]);
    for (int n = 0; n < temperatures.points; ++n) {
      const Plasma plasma = isotherms[n].at_density(density);
      xs[n] = std::log(plasma.energy);
      ys[n] = {std::log(plasma.pressure), temperatures[n], plasma.entropy,
               std::log(plasma.electrons)};
    }
    for (int column = 0; column < saha_energy.points; ++column, ++element) {
      const double x = saha_energy[column];
      const auto above = std::upper_bound(xs.begin() + 2, xs.end() - 2, x);
      const Functions found = cubic_at(x, xs, ys, static_cast<std::size_t>(above - xs.begin() - 2));
      for (std::size_t function = 0; function < found.size(); ++function) {
        values[function * size + element] = found[function];
      }
    }
  }
  return values;
}

GasTable saha_table(const Section& keys) {
  const auto choice = keys.get<std::string>("cache", "auto");
  const std::filesystem::path folder =
      choice == "auto" ? default_cache_folder() : expand_home(choice);
  const std::size_t count =
      std::size_t{gas_function_count} * saha_energy.points * saha_density.points;
  const double metallicity = read_metallicity(keys);
  const auto compute = [metallicity] { return compute_saha(metallicity); };
  GasTable table = make_table(saha_energy, saha_density, 0,
                              choice == "none" || folder.empty()
                                  ? compute()
                                  : cached(folder / saha_cache_name(metallicity), count, compute));
  table.energy_floor = 1.5e11;  // molecular gas at about 1400 K
  return table;
}

GasTable muram_table(const Section& keys) {
  BinaryFile file(keys.require<std::filesystem::path>("path"), keys, "path",
                  "a MURaM equation-of-state table");
  const std::vector<double> header = file.read<float>(14);
  const bool whole_sizes = std::all_of(header.begin(), header.begin() + 4, [](double size) {
    return size >= 2 && size <= 3e4 && size == std::floor(size);
  });
  if (!whole_sizes || header[4] >= header[5] || header[6] >= header[7]) {
    file.reject("does not begin with four sizes and rising ranges");
  }
  // The last four arrays, of ion properties and inverses, are not needed.
  file.expect_bytes(sizeof(float) * (14 + 6 * header[0] * header[1] + 2 * header[2] * header[3]));
  const TableAxis energy{header[4], header[5], static_cast<int>(header[0])};
  const TableAxis density{header[6], header[7], static_cast<int>(header[1])};
  const std::int64_t size = std::int64_t{energy.points} * density.points;
  std::vector<double> values = file.read<float>(gas_function_count * size);
  const auto entropies = values.begin() + specific_entropy * size;
  std::for_each(entropies, entropies + size, [&](double& entropy) { entropy -= header[13]; });
  return make_table(energy, density, -header[12], values);
}

/// Every function is linear in the logarithms, so four points give it exactly.
GasTable ideal_table(const Section& keys) {
  const double gamma = keys.get("gamma", 5.0 / 3, above(1));
  const double particle_mass = atomic_mass * keys.get("molecular_weight", 0.6, positive);
  const double heat_capacity = boltzmann / (particle_mass * (gamma - 1));
  const TableAxis axis{-60, 60, 2};
  std::vector<double> values(std::size_t{4} * gas_function_count);
  for (int corner = 0; corner < 4; ++corner) {
    const double x = axis[corner % 2];
    const double y = axis[corner / 2];
    values[4 * log_pressure + corner] = std::log(gamma - 1) + x + y;
    values[4 * log_temperature + corner] = x - std::log(heat_capacity);
    values[4 * specific_entropy + corner] = heat_capacity * (x - (gamma - 1) * y);
    values[4 * log_electron_density + corner] = y - std::log(2 * particle_mass);
  }
  return make_table(axis, axis, 0, values);
}

}  // namespace

double read_metallicity(const Section& keys) {
  return keys.get("metallicity", 0.0, between(-4, 1));
}

GasTables builtin_gas_tables() {
  GasTables tables;
  const auto add = [&](const char* name, GasTable (*make)(const Section&)) {
    tables.add(
        name, [make](const Section& keys) { return std::make_shared<const GasTable>(make(keys)); });
  };
  add("saha", saha_table);
  add("muram", muram_table);
  add("ideal", ideal_table);
  return tables;
}

}  // namespace lodestone::eos
