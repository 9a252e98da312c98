#include "continuum.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iterator>
#include <numbers>

namespace lodestone::radiation::detail {
namespace {

using namespace eos::detail;

constexpr double angstrom = 1e-8;
constexpr double thomson_cross_section = 6.652e-25;

double polynomial(double x, std::initializer_list<double> rising) {
  double sum = 0;
  for (auto term = std::rbegin(rising); term != std::rend(rising); ++term) {
    sum = sum * x + *term;
  }
  return sum;
}

/// In units of kT, and small enough for exp.
double photon_energy(double wavelength, double temperature) {
  return std::min(planck * light_speed / (wavelength * angstrom * boltzmann * temperature), 300.0);
}

/// Gray's fit to the cross section, continued to zero at both ends.
double negative_ion_bound_free(double wavelength, double temperature) {
  constexpr double threshold = 16439;
  const double fitted = std::clamp(wavelength, 2250.0, 15000.0);
  const double cross_section =
      1e-18 * polynomial(fitted, {1.99654, -1.18267e-5, 2.64243e-6, -4.40524e-10, 3.23992e-14,
                                  -1.39568e-18, 2.78701e-23});
  const double beyond =
      wavelength <= fitted
          ? wavelength / fitted
          : std::pow(std::max(threshold - wavelength, 0.0) / (threshold - fitted), 1.5);
  const double kt = boltzmann * temperature;
  const double ions = 0.25 *
                      std::pow(planck * planck / (2 * std::numbers::pi * electron_mass * kt), 1.5) *
                      std::exp(0.7542 * electron_volt / kt);
  return ions * cross_section * beyond;
}

/// The fit includes stimulated emission.
double negative_ion_free_free(double wavelength, double temperature) {
  const double fitted = std::clamp(wavelength, 2600.0, 113900.0);
  const double l = std::log10(fitted);
  const double exponent =
      polynomial(std::log10(std::clamp(5040 / temperature, 0.5, 2.0)),
                 {polynomial(l, {-2.2763, -1.6850, 0.76661, -0.053346}),
                  polynomial(l, {15.2827, -9.2846, 1.99381, -0.142631}),
                  polynomial(l, {-197.789, 190.266, -67.9775, 10.6913, -0.625151})});
  return 1e-26 * boltzmann * temperature * std::pow(10, exponent) *
         std::pow(wavelength / fitted, 2);
}

/// Six levels one by one, and the rest as an integral.
double hydrogen_bound_free(double wavelength, double temperature) {
  constexpr double lyman_edge = 911.75;
  const double y = 13.598 * electron_volt / (boltzmann * temperature);
  const auto excited = [y](double level) { return std::exp(-y * (1 - 1 / (level * level))); };
  double sum =
      (excited(std::max(6.5, std::sqrt(wavelength / lyman_edge))) - std::exp(-y)) / (2 * y);
  for (int level = 1; level <= 6; ++level) {
    sum += wavelength < lyman_edge * level * level ? excited(level) / std::pow(level, 3) : 0;
  }
  return 1.045e-26 * std::pow(wavelength, 3) * sum;
}

/// Per molecule, from Dalgarno and Williams (1962).
double molecular_rayleigh(double wavelength) {
  const double inverse_square = std::pow(std::max(wavelength, 1500.0), -2);
  return inverse_square * inverse_square * polynomial(inverse_square, {8.14e-13, 1.28e-6, 1.61});
}

}  // namespace

double planck_function(double wavelength, double temperature) {
  return 2 * planck * light_speed * light_speed / std::pow(wavelength * angstrom, 5) /
         std::expm1(photon_energy(wavelength, temperature));
}

double planck_slope(double wavelength, double temperature) {
  const double x = photon_energy(wavelength, temperature);
  return -planck_function(wavelength, temperature) * x / std::expm1(-x);
}

double molecular_bands(double temperature, double pressure, double metallicity) {
  const double theta = 5040 / std::max(temperature, 2000.0);
  const double metals = std::pow(10, metallicity);
  const double odds =
      2.24 * metals * std::pow(pressure / 1e5, 1.35) * std::pow(10, 7.25 * (theta - 1.5));
  return 0.0214 * metals * std::pow(pressure / 1e5, 0.35) * std::pow(theta, 1.84) * odds /
         (1 + odds);
}

Continuum::Continuum(double wavelength, double temperature) {
  const double stimulated = -std::expm1(-photon_energy(wavelength, temperature));
  const double rayleigh = 5.8e-13 / std::pow(std::max(wavelength, 1500.0), 4);
  const double frequency = light_speed / (wavelength * angstrom);
  per_atom_ = stimulated * hydrogen_bound_free(wavelength, temperature) + rayleigh;
  per_molecule_ = molecular_rayleigh(wavelength);
  const double free_free = negative_ion_free_free(wavelength, temperature);
  per_atom_and_electron_ =
      stimulated * negative_ion_bound_free(wavelength, temperature) + free_free;
  per_molecule_and_electron_ = 0.5 * free_free;  // roughly, for H2-
  per_charge_and_electron_ =
      3.69e8 * stimulated / (std::sqrt(temperature) * std::pow(frequency, 3));
}

double Continuum::opacity(const Plasma& plasma) const {
  const double per_electron = per_atom_and_electron_ * plasma.neutral_hydrogen +
                              per_molecule_and_electron_ * plasma.molecular_hydrogen +
                              per_charge_and_electron_ * plasma.squared_charges +
                              thomson_cross_section;
  return (per_atom_ * plasma.neutral_hydrogen + per_molecule_ * plasma.molecular_hydrogen +
          per_electron * plasma.electrons) /
         plasma.density;
}

}  // namespace lodestone::radiation::detail
