#pragma once

// The continuous opacity of the solar mixture. Wavelengths are in angstroms, and all else in cgs.

#include "lodestone/eos/detail/saha.hpp"

namespace lodestone::radiation::detail {

/// Per unit of wavelength in cm.
double planck_function(double wavelength, double temperature);
/// Its derivative by ln(temperature).
double planck_slope(double wavelength, double temperature);

/// What the bands of water and the metals' oxides add to Rosseland's mean, per unit mass, once cool
/// gas has formed them. It is a fit to MURaM's grey table of solar gas, from 2000 to 5000 K.
double molecular_bands(double temperature, double pressure, double metallicity);

/// The cross sections at one wavelength and temperature. Scattering counts as absorption.
class Continuum {
 public:
  Continuum(double wavelength, double temperature);

  /// Per unit mass.
  double opacity(const eos::detail::Plasma& plasma) const;

 private:
  double per_atom_;
  double per_molecule_;
  double per_atom_and_electron_;
  double per_molecule_and_electron_;
  double per_charge_and_electron_;
};

}  // namespace lodestone::radiation::detail
