#include "lodestone/eos/detail/saha.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lodestone::eos::detail {
namespace {

constexpr double atomic_mass = 1.66053906660e-24;
/// The energy of cold atoms, per unit mass, above that of molecular hydrogen.
constexpr double dissociation_energy = 1.5146e12;

struct Element {
  double abundance;  ///< by number, relative to hydrogen
  double mass;
  double ionisation_energy;
  double neutral_weight;
  double ion_weight;
};

Element element(double log_abundance, double mass, double volts, double neutral, double ion) {
  return {std::pow(10, log_abundance - 12), mass * atomic_mass, volts * electron_volt, neutral,
          ion};
}

const std::array<Element, Isotherm::element_count>& elements() {
  static const std::array all{element(12.00, 1.008, 13.598, 2, 1),     // H
                              element(11.00, 4.003, 24.587, 1, 2),     // He
                              element(8.43, 12.01, 11.260, 9.3, 6),    // C
                              element(7.83, 14.01, 14.534, 4.1, 9),    // N
                              element(8.69, 16.00, 13.618, 8.7, 4),    // O
                              element(7.93, 20.18, 21.565, 1, 5.4),    // Ne
                              element(6.24, 22.99, 5.139, 2.1, 1),     // Na
                              element(7.60, 24.31, 7.646, 1.03, 2),    // Mg
                              element(6.45, 26.98, 5.986, 5.9, 1),     // Al
                              element(7.51, 28.09, 8.152, 9.5, 5.7),   // Si
                              element(7.12, 32.06, 10.360, 8.3, 4.2),  // S
                              element(5.03, 39.10, 4.341, 2.2, 1),     // K
                              element(6.34, 40.08, 6.113, 1.2, 2.2),   // Ca
                              element(7.50, 55.85, 7.902, 28, 43)};    // Fe
  return all;
}

constexpr int helium = 1;
constexpr double helium_second_energy = 54.418 * electron_volt;

double mass_per_hydrogen() {
  double mass = 0;
  for (const Element& one : elements()) {
    mass += one.abundance * one.mass;
  }
  return mass;
}

/// States of free motion per unit volume.
double thermal_states(double mass, double temperature) {
  return std::pow(2 * std::numbers::pi * mass * boltzmann * temperature / (planck * planck), 1.5);
}

}  // namespace

Isotherm::Isotherm(double temperature) : temperature_(temperature) {
  const double kt = boltzmann * temperature;
  const double electron_states = 2 * thermal_states(electron_mass, temperature);
  for (int n = 0; const Element& one : elements()) {
    first_saha_[n] = electron_states * one.ion_weight / one.neutral_weight *
                     std::exp(-one.ionisation_energy / kt);
    log_neutral_states_[n++] =
        std::log(one.neutral_weight * thermal_states(one.mass, temperature) / one.abundance);
  }
  helium_second_saha_ =
      electron_states / elements()[helium].ion_weight * std::exp(-helium_second_energy / kt);
}

std::array<double, 3> Isotherm::stages(int element, double electrons) const {
  const double once = first_saha_[element] / electrons;
  const double twice = element == helium ? once * helium_second_saha_ / electrons : 0;
  const double neutral = 1 / (1 + once + twice);
  return {neutral, once * neutral, twice * neutral};
}

/// Newton's method for ln(n_e / freed electrons) = 0, whose slope in ln n_e lies between 1 and 2.
double Isotherm::electrons_at(double hydrogen) const {
  double weakly_ionised = 0;
  for (int n = 0; n < element_count; ++n) {
    weakly_ionised += elements()[n].abundance * first_saha_[n];
  }
  double electrons = std::min(std::sqrt(hydrogen * weakly_ionised), 1.2 * hydrogen);
  for (int iteration = 0; iteration < 100; ++iteration) {
    double freed = 0;
    double variance = 0;
    for (int n = 0; n < element_count; ++n) {
      const auto [neutral, once, twice] = stages(n, electrons);
      freed += elements()[n].abundance * (once + 2 * twice);
      variance += elements()[n].abundance * (once * (neutral + twice) + 4 * neutral * twice);
    }
    const double change = std::log(hydrogen * freed / electrons) / (1 + variance / freed);
    electrons *= std::exp(change);
    if (std::abs(change) < 1e-7) {
      break;
    }
  }
  return electrons;
}

Plasma Isotherm::at_density(double density) const {
  const double hydrogen = density / mass_per_hydrogen();
  const double electrons = electrons_at(hydrogen);
  const double kt = boltzmann * temperature_;
  double particles = electrons;
  double binding = 0;
  double squared_charges = 0;
  // In equilibrium an ion and its electrons have the chemical potential of the atom.
  double potentials = 0;
  for (int n = 0; const Element& one : elements()) {
    const auto [neutral, once, twice] = stages(n, electrons);
    const double nuclei = one.abundance * hydrogen;
    particles += nuclei;
    binding += nuclei * ((once + twice) * one.ionisation_energy + twice * helium_second_energy);
    squared_charges += nuclei * (once + 4 * twice);
    potentials += nuclei * (std::log(hydrogen * neutral) - log_neutral_states_[n++]);
  }
  return {.density = density,
          .pressure = particles * kt,
          .energy = (1.5 * particles * kt + binding) / density + dissociation_energy,
          .entropy = boltzmann * (2.5 * particles + binding / kt - potentials) / density,
          .electrons = electrons,
          .neutral_hydrogen = hydrogen * stages(0, electrons)[0],
          .squared_charges = squared_charges};
}

Plasma Isotherm::at_pressure(double pressure) const {
  Plasma plasma = at_density(pressure * mass_per_hydrogen() / (boltzmann * temperature_));
  while (std::abs(plasma.pressure / pressure - 1) > 1e-10) {
    plasma = at_density(plasma.density * pressure / plasma.pressure);
  }
  return plasma;
}

}  // namespace lodestone::eos::detail
