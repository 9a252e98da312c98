#pragma once

// The rotation and vibration of diatomic molecules, in their electronic ground states.

namespace lodestone::eos::detail {

/// The spectroscopic constants of Huber and Herzberg (1979), in 1/cm.
struct Diatomic {
  double vibration;      ///< omega_e
  double anharmonicity;  ///< omega_e x_e
  double rotation;       ///< B_e
  double coupling;       ///< alpha_e, by which B falls with each quantum of vibration
  double stretching;     ///< D_e, the centrifugal distortion
  double dissociation;   ///< from the lowest level, in eV
  double symmetry;       ///< 2 if the two nuclei are alike, and otherwise 1
};

inline constexpr Diatomic molecular_hydrogen{4401.21, 121.34, 60.853, 3.062, 4.71e-2, 4.478, 2};
inline constexpr Diatomic carbon_monoxide{2169.81, 13.288, 1.9313, 0.0175, 6.12e-6, 11.09, 1};

struct Excitation {
  double weight;  ///< the partition function, without the nuclei's spins
  double energy;  ///< the mean above the lowest level, in erg
};

/// Sums over the bound levels.
Excitation excitation_of(const Diatomic& molecule, double temperature);

}  // namespace lodestone::eos::detail
