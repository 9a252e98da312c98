#pragma once

#include <vector>

#include "lodestone/cloud/modules.hpp"
#include "lodestone/cloud/moist_air.hpp"

namespace lodestone::cloud::detail {

inline constexpr double kappa = r_dry / cp_dry;
inline constexpr double gamma_dry = cp_dry / (cp_dry - r_dry);
/// What each unit of vapour adds to the gas constant.
inline constexpr double vapour_lightness = r_vapour / r_dry;

/// The potential temperature of dry air with the same density at the same pressure.
constexpr double density_theta(const Level& air) {
  return air.potential_temperature * (1 + vapour_lightness * air.vapour) /
         (1 + air.vapour + air.liquid);
}

/// The Exner function at `upper`, in hydrostatic balance with `exner` at `lower`.
constexpr double exner_above(double exner, const Level& lower, const Level& upper) {
  return exner - 2 * gravity / cp_dry * (upper.height - lower.height) /
                     (density_theta(lower) + density_theta(upper));
}

KOKKOS_INLINE_FUNCTION double saturated_vapour(double temperature, double pressure) {
  const double vapour_pressure = saturation_pressure(temperature);
  return vapour_pressure / (vapour_lightness * std::fmax(pressure - vapour_pressure, 1e-3));
}

/// The undisturbed atmosphere in one layer of cells. The dynamics feel only departures from it.
struct BaseLevel : Level {
  double exner = 0;
  double pressure = 0;
  double density = 0;  ///< of the dry air
  double heat = 0;     ///< as state::heat
  double damping = 0;  ///< per second

  constexpr double temperature() const { return potential_temperature * exner; }
  constexpr double total_density() const { return density * (1 + (vapour + liquid)); }
};

/// At these heights, which rise. It stops short where the sounding or its air ends. With
/// `dry_pressure` the pressure is that of dry air, as kinematic comparisons define it.
std::vector<BaseLevel> balance(const Sounding& sounding, const std::vector<double>& heights,
                               bool dry_pressure);

}  // namespace lodestone::cloud::detail
