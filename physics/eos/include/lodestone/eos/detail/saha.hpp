#pragma once

// A solar mixture of 14 elements in ionisation equilibrium, without molecules. Units are cgs.

#include <array>

namespace lodestone::eos::detail {

inline constexpr double boltzmann = 1.380649e-16;
inline constexpr double planck = 6.62607015e-27;
inline constexpr double electron_mass = 9.1093837015e-28;
inline constexpr double electron_volt = 1.602176634e-12;

/// Species are counted per unit volume.
struct Plasma {
  double density;
  double pressure;
  double energy;   ///< per unit mass, above that of cold molecular hydrogen
  double entropy;  ///< per unit mass
  double electrons;
  double neutral_hydrogen;
  double squared_charges;  ///< the sum of Z^2 over the ions
};

/// The mixture at one temperature.
class Isotherm {
 public:
  static constexpr int element_count = 14;

  explicit Isotherm(double temperature);

  Plasma at_density(double density) const;
  Plasma at_pressure(double pressure) const;

 private:
  /// The shares of an element that are neutral, and once and twice ionised.
  std::array<double, 3> stages(int element, double electrons) const;
  double electrons_at(double hydrogen) const;

  double temperature_;
  std::array<double, element_count> first_saha_{};
  double helium_second_saha_;
  std::array<double, element_count> log_neutral_states_{};  ///< per unit volume, over abundance
};

}  // namespace lodestone::eos::detail
