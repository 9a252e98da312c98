#include "lodestone/radiation/opacity.hpp"

#include <numbers>

#include "continuum.hpp"
#include "lodestone/binary_file.hpp"
#include "lodestone/eos/gas_table.hpp"

namespace lodestone::radiation {
namespace {

using namespace detail;
using eos::detail::Isotherm;
using eos::detail::Plasma;
using Handle = std::shared_ptr<const OpacityTable>;

/// `column_at(ln T)` returns a function from ln p to the values of all the functions.
template <class Column>
Handle tabulate(TableAxis temperature, TableAxis pressure, int bins, const Column& column_at) {
  const std::size_t size = std::size_t{1} * temperature.points * pressure.points;
  std::vector<double> values(2 * size * (bins + 1));
  for (int column = 0; column < temperature.points; ++column) {
    const auto functions_at = column_at(temperature[column]);
    for (int row = 0; row < pressure.points; ++row) {
      std::size_t element = std::size_t{1} * row * temperature.points + column;
      for (const double value : functions_at(pressure[row])) {
        values[element] = value;
        element += size;
      }
    }
  }
  return std::make_shared<const OpacityTable>(
      OpacityTable{Table("lodestone::radiation::opacity", temperature, pressure, values), bins});
}

/// A share of the spectrum, whose opacity is a multiple of the continuum's plus that of its lines.
struct Bin {
  double factor;
  double lines;
  double reach;  ///< the wavelength at which this bin and the later ones take half the spectrum
};

constexpr double everywhere = std::numeric_limits<double>::infinity();

/// One bin's quadrature over the wavelengths at one temperature.
struct Weights {
  std::vector<double> planck;
  std::vector<double> rosseland;
  double share = 0;  ///< of the Planck function
};

class Spectrum {
 public:
  Spectrum(double temperature, double metallicity, const std::vector<Bin>& bins)
      : temperature_(temperature),
        metallicity_(metallicity),
        bins_(bins),
        gas_(temperature, metallicity),
        green_(5000, temperature),
        weights_(bins.size()) {
    const TableAxis logs{std::log(100.0), std::log(2e5), 300};
    double total = 0;
    for (int n = 0; n < logs.points; ++n) {
      const double wavelength = std::exp(logs[n]);
      continuum_.emplace_back(wavelength, temperature);
      const double planck = wavelength * planck_function(wavelength, temperature);
      total += planck;
      for (std::size_t bin = 0; bin < bins.size(); ++bin) {
        const double part = share_from(bin, wavelength) - share_from(bin + 1, wavelength);
        weights_[bin].planck.push_back(part * planck);
        weights_[bin].rosseland.push_back(part * wavelength *
                                          planck_slope(wavelength, temperature));
        weights_[bin].share += part * planck;
      }
    }
    for (Weights& weights : weights_) {
      weights.share /= total;
    }
  }

  std::vector<double> operator()(double log_pressure) const {
    const Plasma plasma = gas_.at_pressure(std::exp(log_pressure));
    std::vector<double> opacities;
    opacities.reserve(continuum_.size());
    for (const Continuum& one : continuum_) {
      opacities.push_back(one.opacity(plasma));
    }
    const double total = stefan_boltzmann * std::pow(temperature_, 4) / std::numbers::pi;
    std::vector<double> logs;
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
      logs.push_back(std::log(mean(bin, opacities, plasma.pressure)));
      logs.push_back(std::log(weights_[bin].share * total));
    }
    logs.push_back(std::log(green_.opacity(plasma)));
    logs.push_back(std::log(planck_function(5000, temperature_)));
    return logs;
  }

 private:
  double share_from(std::size_t bin, double wavelength) const {
    return bin == bins_.size() ? 0 : 1 / (1 + std::pow(wavelength / bins_[bin].reach, 4.1));
  }

  /// Rosseland's mean. With several bins it gives way to Planck's where the bin is thin on the Sun.
  double mean(std::size_t bin, const std::vector<double>& continuum, double pressure) const {
    const Weights& weights = weights_[bin];
    // Most lines are saturated, so they grow as the square root of the abundance.
    const double lines = std::pow(10, 0.5 * metallicity_);
    const double factor =
        bins_[bin].factor > 1 ? 1 + (bins_[bin].factor - 1) * lines : bins_[bin].factor;
    std::array<double, 4> sums{};
    for (std::size_t n = 0; n < continuum.size(); ++n) {
      const double opacity = factor * continuum[n] + lines * bins_[bin].lines;
      sums[0] += weights.planck[n] * opacity;
      sums[1] += weights.planck[n];
      sums[2] += weights.rosseland[n];
      sums[3] += weights.rosseland[n] / opacity;
    }
    constexpr double solar_gravity = 2.74e4;
    const double rosseland = sums[2] / sums[3];
    const double thin =
        bins_.size() > 1 ? std::exp2(-rosseland * pressure / solar_gravity / 0.35) : 0;
    return std::lerp(rosseland, sums[0] / sums[1], thin) +
           molecular_bands(temperature_, pressure, metallicity_);
  }

  double temperature_;
  double metallicity_;
  std::vector<Bin> bins_;
  Isotherm gas_;
  Continuum green_;
  std::vector<Continuum> continuum_;
  std::vector<Weights> weights_;
};

const TableAxis computed_temperatures{std::log(1000.0), std::log(3e5), 249};
const TableAxis computed_pressures{std::log(1e-5), std::log(1e11), 49};

Handle computed(const Section& keys, const std::vector<Bin>& bins) {
  const double metallicity = eos::read_metallicity(keys);
  return tabulate(computed_temperatures, computed_pressures, static_cast<int>(bins.size()),
                  [&](double log_temperature) {
                    return Spectrum(std::exp(log_temperature), metallicity, bins);
                  });
}

/// The factor stands for the lines and metal edges that the continuum lacks.
Handle grey(const Section& keys) {
  return computed(keys, {{keys.get("factor", 1.6, positive), 0, everywhere}});
}

Handle four_bin(const Section& keys) {
  return computed(keys,
                  {{1.3, 0, everywhere}, {1.3, 0.5, 3300}, {1.3, 3.5, 2400}, {1.3, 50, 1700}});
}

/// An axis of a file, whose points need not be evenly spaced.
class Knots {
 public:
  Knots(BinaryFile& file, int count) : logs_(file.read<double>(count)) {
    for (double& value : logs_) {
      value *= std::numbers::ln10;
    }
    if (std::adjacent_find(logs_.begin(), logs_.end(), std::greater_equal()) != logs_.end() ||
        logs_.front() < -100 || logs_.back() > 100) {
      file.reject("has an axis that does not rise through plausible logarithms");
    }
  }

  /// Points that include every knot at a multiple of `decades`.
  TableAxis even(double decades) const {
    const double steps = (logs_.back() - logs_.front()) / (decades * std::numbers::ln10);
    return {logs_.front(), logs_.back(),
            std::clamp(static_cast<int>(std::lround(steps)), 1, 500) + 1};
  }

  /// The knot below `x`, and the share of the way to the next.
  std::pair<std::size_t, double> locate(double x) const {
    const auto above = std::upper_bound(logs_.begin() + 1, logs_.end() - 1, x);
    return {above - logs_.begin() - 1, (x - above[-1]) / (above[0] - above[-1])};
  }

 private:
  std::vector<double> logs_;
};

Handle muram(const Section& keys) {
  BinaryFile file(keys.require<std::filesystem::path>("path"), keys, "path",
                  "a MURaM opacity table");
  const std::vector<double> header = file.read<std::int32_t>(8);
  if ((header[0] != 0 && header[0] != 1) || header[1] < 2 || header[2] < 2 || header[3] < 1 ||
      header[3] > 100) {
    file.reject("does not begin with a flag, two sizes and from 1 to 100 bins");
  }
  if (std::any_of(header.begin() + 4, header.end(), [](double flag) { return flag != 0; })) {
    file.reject(
        "sets a flag for scattering or whole distribution functions, which are not supported");
  }
  file.expect_bytes(32 + 8 * (header[1] + header[2]) +
                    4 * (header[0] + header[3]) * header[1] * (header[2] + 1));
  const auto columns = static_cast<std::int64_t>(header[1]);
  const auto rows = static_cast<std::int64_t>(header[2]);
  const auto bins = static_cast<int>(header[3]);
  const Knots temperatures(file, static_cast<int>(columns));
  const Knots pressures(file, static_cast<int>(rows));
  const std::int64_t green = header[0] != 0 ? 1 : 0;
  const std::vector<double> green_opacity = file.read<float>(green * columns * rows);
  const std::vector<double> green_source = file.read<float>(green * columns);
  const std::vector<double> opacity = file.read<float>(bins * columns * rows);
  const std::vector<double> source = file.read<float>(bins * columns);
  return tabulate(temperatures.even(0.01), pressures.even(0.25), bins, [&](double log_temperature) {
    return [&, across = temperatures.locate(log_temperature)](double log_pressure) {
      const auto [row, up] = pressures.locate(log_pressure);
      std::vector<double> logs;
      for (int channel = 0; channel <= bins; ++channel) {
        const bool is_green = channel == bins && green != 0;  // else the first bin stands in
        const std::size_t first = channel % bins * columns + across.first;
        const double* k = &(is_green ? green_opacity : opacity)[first * rows + row];
        const double* b = &(is_green ? green_source : source)[first];
        logs.push_back(std::lerp(std::lerp(k[0], k[1], up), std::lerp(k[rows], k[rows + 1], up),
                                 across.second));
        logs.push_back(std::lerp(b[0], b[1], across.second));
      }
      return logs;
    };
  });
}

}  // namespace

std::shared_ptr<const OpacityTable> continuum_table(double wavelength, double metallicity) {
  const double angstroms = 1e8 * wavelength;
  return tabulate(computed_temperatures, computed_pressures, 0, [&](double log_temperature) {
    const double temperature = std::exp(log_temperature);
    return [gas = Isotherm(temperature, metallicity), continuum = Continuum(angstroms, temperature),
            source = std::log(planck_function(angstroms, temperature))](double log_pressure) {
      return std::array{std::log(continuum.opacity(gas.at_pressure(std::exp(log_pressure)))),
                        source};
    };
  });
}

OpacityTables builtin_opacity_tables() {
  OpacityTables tables;
  tables.add("grey", grey);
  tables.add("four_bin", four_bin);
  tables.add("muram", muram);
  return tables;
}

}  // namespace lodestone::radiation
