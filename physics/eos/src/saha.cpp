#include "lodestone/eos/detail/saha.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "molecules.hpp"

namespace lodestone::eos::detail {
namespace {

struct Element {
  double abundance;  ///< in the Sun, by number, relative to hydrogen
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

// Positions among the elements.
constexpr int hydrogen_atom = 0;
constexpr int helium = 1;
constexpr int carbon = 2;
constexpr int oxygen = 4;

constexpr double helium_second_energy = 54.418 * electron_volt;

/// States of free motion per unit volume.
double thermal_states(double mass, double temperature) {
  return std::pow(2 * std::numbers::pi * mass * boltzmann * temperature / (planck * planck), 1.5);
}

/// The share of the nuclei of one kind that stay free, if each molecule takes one of them and one
/// of another kind. `strength` is the affinity times their own number, and `others` the number of
/// the other kind over theirs.
double share_left_free(double strength, double others) {
  const double linear = 1 + strength * (others - 1);
  const double root = std::sqrt(linear * linear + 4 * strength);
  return linear > 0 ? 2 / (linear + root) : (root - linear) / (2 * strength);
}

}  // namespace

Isotherm::Isotherm(double temperature, double metallicity) : temperature_(temperature) {
  const double kt = boltzmann * temperature;
  const double electron_states = 2 * thermal_states(electron_mass, temperature);
  for (int n = 0; const Element& one : elements()) {
    abundance_[n] = one.abundance * (n > helium ? std::pow(10, metallicity) : 1);
    mass_per_hydrogen_ += abundance_[n] * one.mass;
    first_saha_[n] = electron_states * one.ion_weight / one.neutral_weight *
                     std::exp(-one.ionisation_energy / kt);
    log_neutral_states_[n] =
        std::log(one.neutral_weight * thermal_states(one.mass, temperature) / abundance_[n]);
    ++n;
  }
  helium_second_saha_ =
      electron_states / elements()[helium].ion_weight * std::exp(-helium_second_energy / kt);
  const auto bond = [&](const Diatomic& molecule, const Element& a, const Element& b) {
    const Excitation excitation = excitation_of(molecule, temperature);
    const double binding = molecule.dissociation * electron_volt;
    const double atom_states = a.neutral_weight * b.neutral_weight *
                               thermal_states(a.mass * b.mass / (a.mass + b.mass), temperature);
    return Bond{excitation.weight * std::exp(binding / kt) / atom_states,
                excitation.energy - binding};
  };
  hydrogen_bond_ = bond(molecular_hydrogen, elements()[hydrogen_atom], elements()[hydrogen_atom]);
  monoxide_bond_ = bond(carbon_monoxide, elements()[carbon], elements()[oxygen]);
}

Isotherm::Mixture Isotherm::mixture_at(double hydrogen, double electrons) const {
  Mixture mixture;
  for (int n = 0; n < element_count; ++n) {
    const double once = first_saha_[n] / electrons;
    const double twice = n == helium ? once * helium_second_saha_ / electrons : 0;
    const double neutral = 1 / (1 + once + twice);
    mixture[n] = {neutral, once * neutral, twice * neutral, 0};
  }
  // Molecules take from each stage of ionisation alike.
  const auto bind = [&](int element, double strength, double others) {
    const double free = share_left_free(strength, others);
    Shares& shares = mixture[element];
    shares = {free * shares.neutral, free * shares.once_ionised, 0, 1 - free};
  };
  const double atoms = mixture[hydrogen_atom].neutral;
  bind(hydrogen_atom, 2 * hydrogen_bond_.affinity * atoms * atoms * hydrogen, 1);
  const double pairs =
      monoxide_bond_.affinity * mixture[carbon].neutral * mixture[oxygen].neutral * hydrogen;
  bind(carbon, pairs * abundance_[carbon], abundance_[oxygen] / abundance_[carbon]);
  bind(oxygen, pairs * abundance_[oxygen], abundance_[carbon] / abundance_[oxygen]);
  return mixture;
}

/// Newton's method for ln(n_e / freed electrons) = 0, whose slope in ln n_e lies between 1 and 2.
double Isotherm::electrons_at(double hydrogen) const {
  double weakly_ionised = 0;
  for (int n = 0; n < element_count; ++n) {
    weakly_ionised += abundance_[n] * first_saha_[n];
  }
  double electrons = std::min(std::sqrt(hydrogen * weakly_ionised), 1.2 * hydrogen);
  for (int iteration = 0; iteration < 100; ++iteration) {
    double freed = 0;
    double variance = 0;
    for (int n = 0; const auto& [neutral, once, twice, bound] : mixture_at(hydrogen, electrons)) {
      freed += abundance_[n] * (once + 2 * twice);
      variance += abundance_[n++] * (once * (neutral + bound + twice) + 4 * neutral * twice);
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
  const double hydrogen = density / mass_per_hydrogen_;
  const double electrons = electrons_at(hydrogen);
  const Mixture mixture = mixture_at(hydrogen, electrons);
  const double kt = boltzmann * temperature_;
  const double molecules = 0.5 * hydrogen * mixture[hydrogen_atom].in_molecules;
  const double monoxide = abundance_[carbon] * hydrogen * mixture[carbon].in_molecules;
  double particles = electrons - molecules - monoxide;
  double binding = molecules * hydrogen_bond_.energy + monoxide * monoxide_bond_.energy;
  double squared_charges = 0;
  // In equilibrium an ion and its electrons have the chemical potential of the atom, and a molecule
  // has that of its two atoms.
  double potentials = 0;
  for (int n = 0; const Element& one : elements()) {
    const auto [neutral, once, twice, bound] = mixture[n];
    const double nuclei = abundance_[n] * hydrogen;
    particles += nuclei;
    binding += nuclei * ((once + twice) * one.ionisation_energy + twice * helium_second_energy);
    squared_charges += nuclei * (once + 4 * twice);
    potentials += nuclei * (std::log(hydrogen * neutral) - log_neutral_states_[n++]);
  }
  const double cold_atoms = 0.5 * molecular_hydrogen.dissociation * electron_volt * hydrogen;
  return {.density = density,
          .pressure = particles * kt,
          .energy = (1.5 * particles * kt + binding + cold_atoms) / density,
          .entropy = boltzmann * (2.5 * particles + binding / kt - potentials) / density,
          .electrons = electrons,
          .neutral_hydrogen = hydrogen * mixture[hydrogen_atom].neutral,
          .molecular_hydrogen = molecules,
          .squared_charges = squared_charges};
}

Plasma Isotherm::at_pressure(double pressure) const {
  Plasma plasma = at_density(pressure * mass_per_hydrogen_ / (boltzmann * temperature_));
  while (std::abs(plasma.pressure / pressure - 1) > 1e-10) {
    plasma = at_density(plasma.density * pressure / plasma.pressure);
  }
  return plasma;
}

}  // namespace lodestone::eos::detail
