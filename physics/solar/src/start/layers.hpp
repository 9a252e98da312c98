#pragma once

#include "lodestone/solar/modules.hpp"

namespace lodestone::solar::detail {

/// Gas at rest in hydrostatic balance: an adiabat, an isothermal atmosphere on it, and perhaps a
/// corona on that.
struct Layers {
  double pressure;                ///< at the foot
  std::optional<double> entropy;  ///< without it the atmosphere begins at the foot
  double atmosphere_temperature;
  double corona_temperature;  ///< 0 for none
};

/// The temperature of a first corona, from the problem's keys; 0 if the run has none.
double read_corona_temperature(const Section& keys);

/// Sets the density and internal energy of a first state, from layer `first` of the mesh up.
void stack_layers(const Layers& layers, int first, const Start& start);

}  // namespace lodestone::solar::detail
