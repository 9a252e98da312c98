#pragma once

// A solar mixture of 14 elements, with H2 and CO, in ionisation and chemical equilibrium. Units are
// cgs.

#include <array>

namespace lodestone::eos::detail {

inline constexpr double boltzmann = 1.380649e-16;
inline constexpr double planck = 6.62607015e-27;
inline constexpr double light_speed = 2.99792458e10;
inline constexpr double electron_mass = 9.1093837015e-28;
inline constexpr double atomic_mass = 1.66053906660e-24;
inline constexpr double electron_volt = 1.602176634e-12;

/// Species are counted per unit volume.
struct Plasma {
  double density;
  double pressure;
  double energy;   ///< per unit mass, above that of cold molecular hydrogen
  double entropy;  ///< per unit mass
  double electrons;
  double neutral_hydrogen;
  double molecular_hydrogen;
  double squared_charges;  ///< the sum of Z^2 over the ions
};

/// The mixture at one temperature.
class Isotherm {
 public:
  static constexpr int element_count = 14;

  /// Every element beyond helium has 10^`metallicity` times its solar abundance.
  Isotherm(double temperature, double metallicity);

  Plasma at_density(double density) const;
  Plasma at_pressure(double pressure) const;

 private:
  /// The shares of an element's nuclei in each form.
  struct Shares {
    double neutral;
    double once_ionised;
    double twice_ionised;
    double in_molecules;
  };
  using Mixture = std::array<Shares, element_count>;

  /// The equilibrium of a molecule with its two neutral atoms.
  struct Bond {
    double affinity;  ///< the number of molecules over the product of the atoms' numbers
    double energy;    ///< of one molecule, bar its free motion, above that of the atoms
  };

  Mixture mixture_at(double hydrogen, double electrons) const;
  double electrons_at(double hydrogen) const;

  double temperature_;
  double mass_per_hydrogen_ = 0;
  std::array<double, element_count> abundance_{};
  std::array<double, element_count> first_saha_{};
  double helium_second_saha_;
  std::array<double, element_count> log_neutral_states_{};  ///< per unit volume, over abundance
  Bond hydrogen_bond_{};
  Bond monoxide_bond_{};
};

}  // namespace lodestone::eos::detail
