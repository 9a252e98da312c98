#include "molecules.hpp"

#include <algorithm>
#include <cmath>

#include "lodestone/eos/detail/saha.hpp"

namespace lodestone::eos::detail {
namespace {

/// In 1/cm above the lowest level. The centrifugal term divides, so that levels always rise with J.
double level_of(const Diatomic& molecule, int v, int j) {
  const double rotation = molecule.rotation - molecule.coupling * (v + 0.5);
  const double spin = j * (j + 1.0);
  return v * (molecule.vibration - molecule.anharmonicity * (v + 1)) +
         rotation * spin / (1 + molecule.stretching / rotation * spin);
}

}  // namespace

Excitation excitation_of(const Diatomic& molecule, double temperature) {
  constexpr double erg_per_wavenumber = planck * light_speed;
  constexpr int most_turns = 250;
  const double thermal = boltzmann * temperature / erg_per_wavenumber;
  const double highest =
      std::min(molecule.dissociation * electron_volt / erg_per_wavenumber, 30 * thermal);
  double weight = 0;
  double energy = 0;
  for (int v = 0; 2 * molecule.anharmonicity * (v + 1) < molecule.vibration; ++v) {
    for (int j = 0; j < most_turns && level_of(molecule, v, j) < highest; ++j) {
      const double level = level_of(molecule, v, j);
      const double population = (2 * j + 1) * std::exp(-level / thermal);
      weight += population;
      energy += population * level;
    }
  }
  return {weight / molecule.symmetry, erg_per_wavenumber * energy / weight};
}

}  // namespace lodestone::eos::detail
