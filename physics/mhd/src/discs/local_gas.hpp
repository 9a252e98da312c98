#pragma once

#include "lodestone/domain.hpp"
#include "lodestone/eos/equation_of_state.hpp"
#include "lodestone/formula_program.hpp"

namespace lodestone::mhd::detail {

struct Settings;

/// The square of a sound speed that is a power of the distance from the axis.
struct TemperatureLaw {
  double at_one;  ///< at a distance of 1
  double slope;   ///< it falls with this power

  constexpr double operator()(double radius) const { return at_one * std::pow(radius, -slope); }
};

/// From `aspect_ratio` and `flaring` in [eos.locally_isothermal].
TemperatureLaw read_flared_disc(const Input& input);

/// The gas `locally_isothermal`, whose sound speed depends on the position alone. The stepper
/// recognises it, and takes each cell's internal energy to be the pressure that it has there.
class LocallyIsothermalGas final : public eos::EquationOfState {
 public:
  explicit LocallyIsothermalGas(const Section& keys);

  /// Collective. The square of the sound speed in all stored cells.
  Fields tabulate(const Settings& settings, const Domain& domain) const;
  bool varies_along(int axis) const { return formula_.uses(axis, axis); }

  KOKKOS_FUNCTION double pressure(double /*density*/, double internal_energy) const override {
    return internal_energy;
  }
  KOKKOS_FUNCTION double internal_energy(double /*density*/, double pressure) const override {
    return pressure;
  }
  KOKKOS_FUNCTION double sound_speed_squared(double density,
                                             double internal_energy) const override {
    return internal_energy / density;
  }

 private:
  FormulaProgram formula_;
  TemperatureLaw law_{};  ///< if there is no formula
};

}  // namespace lodestone::mhd::detail
