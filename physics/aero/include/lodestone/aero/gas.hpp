#pragma once

#include <array>

#include "lodestone/device_ptr.hpp"

namespace lodestone::aero {

inline constexpr int most_species = 5;

/// One number for each species, and zeros after the last.
using PerSpecies = std::array<double, most_species>;

/// All in SI units, and for the mixture unless there is one for each species.
struct GasState {
  double temperature;
  double heat_capacity;  ///< per unit mass, at constant volume and composition
  double viscosity;
  double conductivity;
  double diffusivity;   ///< times the density
  PerSpecies energies;  ///< per unit mass, with the energy of formation
};

struct Reactions {
  PerSpecies rates;                                 ///< mass made per volume and time
  std::array<PerSpecies, most_species> by_density;  ///< [s][k]: the slope of rate s in density k
  PerSpecies by_temperature;
};

struct Mixture {
  int species = 1;
  bool reacts = false;
  /// String literals of a-z, 0-9 and _, which kernels may not read.
  std::array<const char*, most_species> names{};
  PerSpecies gas_constants{};
  PerSpecies stream_fractions{1};  ///< by mass
};

/// A device module: a mixture of ideal gases at one temperature. Each call serves one cell.
class Gas {
 public:
  explicit Gas(const Mixture& mixture) : mixture_(mixture) {}
  Gas(const Gas&) = default;
  KOKKOS_FUNCTION virtual ~Gas() {}  // NOLINT(modernize-use-equals-default): nvcc needs a body

  constexpr const Mixture& mixture() const { return mixture_; }

  /// The internal energy per volume.
  KOKKOS_FUNCTION virtual double energy(const PerSpecies& densities, double temperature) const = 0;

  /// `energy` is as above, and `guess` is a temperature near the one that goes with it.
  KOKKOS_FUNCTION virtual GasState state(const PerSpecies& densities, double energy,
                                         double guess) const = 0;

  KOKKOS_FUNCTION virtual Reactions react(const PerSpecies& /*densities*/,
                                          double /*temperature*/) const {
    return {};
  }

 private:
  Mixture mixture_;
};

}  // namespace lodestone::aero
