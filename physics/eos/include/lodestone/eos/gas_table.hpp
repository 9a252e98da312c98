#pragma once

// Tabulated equations of state. Units are cgs, and energies here are per unit mass.

#include <memory>

#include "lodestone/registry.hpp"
#include "lodestone/table.hpp"

namespace lodestone::eos {

/// The functions that a gas table holds, in order.
enum GasFunction : std::uint8_t {
  log_pressure,
  log_temperature,
  specific_entropy,
  log_electron_density,
  gas_function_count
};

struct DensityAndEnergy {
  double density;
  double energy;
};

/// Reads a GasTable that outlives it. Outside the table the logarithms continue as straight lines.
class Gas {
 public:
  Gas() = default;
  Gas(const TableView& table, double energy_zero) : table_(table), energy_zero_(energy_zero) {}

  template <class Real>
  LODESTONE_INLINE TablePlace<Real> locate(Real density, Real energy) const {
    return table_.locate(abscissa(energy), simd::log(density));
  }

  template <class Real>
  LODESTONE_INLINE Real pressure(const TablePlace<Real>& place) const {
    return simd::exp(table_.value(log_pressure, place));
  }
  template <class Real>
  LODESTONE_INLINE Real temperature(const TablePlace<Real>& place) const {
    return simd::exp(table_.value(log_temperature, place));
  }
  template <class Real>
  LODESTONE_INLINE Real entropy(const TablePlace<Real>& place) const {
    return table_.value(specific_entropy, place);
  }
  template <class Real>
  LODESTONE_INLINE Real electron_density(const TablePlace<Real>& place) const {
    return simd::exp(table_.value(log_electron_density, place));
  }

  /// The derivative of ln(temperature) by ln(energy), where `place` has this energy.
  template <class Real>
  LODESTONE_INLINE Real warming(const TablePlace<Real>& place, Real energy) const {
    return table_.slope_x(log_temperature, place) * energy * simd::reciprocal(above_zero(energy));
  }

  template <class Real>
  LODESTONE_INLINE static auto outside(const TablePlace<Real>& place) {
    return place.share_x < 0.0 || place.share_x > 1.0 || place.share_y < 0.0 || place.share_y > 1.0;
  }

  KOKKOS_FUNCTION double sound_speed_squared(double density, double energy) const {
    const TablePlace<double> place = locate(density, energy);
    const double work = pressure(place) / density;
    return work * (table_.slope_y(log_pressure, place) +
                   table_.slope_x(log_pressure, place) * work / above_zero(energy));
  }

  /// The energy at which `function`, which must grow with it, has this value.
  KOKKOS_FUNCTION double energy_where(GasFunction function, double value, double density) const {
    const TableAxis& axis = table_.x();
    TablePlace<double> place = table_.locate(axis.first, simd::log(density));
    const double row = place.element;
    int below = 0;
    for (int above = axis.points - 1; above - below > 1;) {
      const int middle = (below + above) / 2;
      place.element = row + middle;
      (table_.value(function, place) > value ? above : below) = middle;
    }
    place.element = row + below;
    const double rest = (value - table_.value(function, place)) / table_.slope_x(function, place);
    return energy_zero_ + simd::exp(axis[below] + rest);
  }

  /// The state with this pressure and temperature.
  KOKKOS_FUNCTION DensityAndEnergy state_at_temperature(double pressure, double temperature) const {
    constexpr double rough_gas_constant = 1e8;
    DensityAndEnergy state{pressure / (rough_gas_constant * temperature), 0};
    for (int iteration = 0; iteration < 12; ++iteration) {
      state.energy = energy_where(log_temperature, simd::log(temperature), state.density);
      state.density *= pressure / this->pressure(locate(state.density, state.energy));
    }
    return state;
  }

  /// The state with this pressure and entropy, by Newton's method from `guess`.
  KOKKOS_FUNCTION DensityAndEnergy state_at(double pressure, double entropy,
                                            DensityAndEnergy guess) const {
    const double wanted = simd::log(pressure);
    double x = abscissa(guess.energy);
    double y = simd::log(guess.density);
    double size = 1;
    for (int iteration = 0; iteration < 60 && size > 1e-8; ++iteration) {
      const TablePlace<double> place = table_.locate(x, y);
      const double p_error = wanted - table_.value(log_pressure, place);
      const double s_error = entropy - table_.value(specific_entropy, place);
      const double p_x = table_.slope_x(log_pressure, place);
      const double p_y = table_.slope_y(log_pressure, place);
      const double s_x = table_.slope_x(specific_entropy, place);
      const double s_y = table_.slope_y(specific_entropy, place);
      const double determinant = p_x * s_y - p_y * s_x;
      const double step_x = (p_error * s_y - p_y * s_error) / determinant;
      const double step_y = (p_x * s_error - p_error * s_x) / determinant;
      size = std::fabs(step_x) + std::fabs(step_y);
      const double damping = simd::min(1.0, 0.5 / size);
      x += damping * step_x;
      y += damping * step_y;
    }
    return {simd::exp(y), energy_zero_ + simd::exp(x)};
  }

 private:
  template <class Real>
  LODESTONE_INLINE Real above_zero(Real energy) const {
    return simd::max(energy - energy_zero_, simd::splat<Real>(1e-30));
  }
  template <class Real>
  LODESTONE_INLINE Real abscissa(Real energy) const {
    return simd::log(above_zero(energy));
  }

  TableView table_;
  double energy_zero_ = 0;
};

/// Each GasFunction over x = ln(energy - energy_zero) and y = ln(density).
struct GasTable {
  Table table;
  double energy_zero = 0;
  /// The least energy that a solver should allow. By default it is that of atomic gas at 2450 K.
  double energy_floor = 1.75e12;

  Gas host() const { return {table.host(), energy_zero}; }
  Gas device() const { return {table.device(), energy_zero}; }
};

using GasTables = Registry<std::shared_ptr<const GasTable>>;

/// The key `metallicity`: the logarithm to base 10 of the metals' abundance over the Sun's.
double read_metallicity(const Section& keys);

/// "saha", the solar mixture with its ions and molecules; "muram", read from MURaM's file; and
/// "ideal".
GasTables builtin_gas_tables();

}  // namespace lodestone::eos
