#pragma once

// What all the microphysics schemes share: growth by diffusion, freezing, and falling.

#include <numbers>

#include "lodestone/cloud/modules.hpp"
#include "lodestone/cloud/moist_air.hpp"

namespace lodestone::cloud::detail {

inline constexpr double pi = std::numbers::pi;
inline constexpr double water_density = 1000;
/// Mixing ratios up to this take part in no process, and return to the vapour.
inline constexpr double trace = 1e-14;
/// Below this temperature all drops freeze at once.
inline constexpr double homogeneous_freezing = 233.15;
/// Of the air at 850 hPa, for which fall speeds are given.
inline constexpr double reference_density = 1.084;
/// No particle falls faster, in m/s.
inline constexpr double fastest_fall = 25;
/// How much less ice reflects than the drop that it would melt to (Smith 1984).
inline constexpr double ice_dielectric = 0.224;

inline Species vapour_species() {
  return {"vapour", Phase::vapour, "kg/kg", "humidity_mixing_ratio"};
}

inline Species cloud_species() {
  return {"cloud", Phase::liquid, "kg/kg", "cloud_liquid_water_mixing_ratio", 10e-6};
}

constexpr double cube(double x) { return x * x * x; }
constexpr double clamped(double x, double low, double high) {
  return x < low ? low : (x > high ? high : x);
}

/// Moves up to `amount` of what there is, and returns how much.
KOKKOS_INLINE_FUNCTION double transfer(double& from, double& to, double amount) {
  const double moved = clamped(amount, 0, from);
  from -= moved;
  to += moved;
  return moved;
}

KOKKOS_INLINE_FUNCTION bool supersaturated(const Cell& cell) {
  return cell[0] * cell.density * r_vapour * cell.temperature >
         saturation_pressure(cell.temperature, cell.temperature < melting_point);
}

constexpr double conductivity(double temperature) {
  return 0.0241 + 7e-5 * (temperature - melting_point);
}

/// How much faster particles fall than at 850 hPa (Heymsfield et al. 2007).
KOKKOS_INLINE_FUNCTION double thin_air_factor(double density) {
  return std::exp(0.54 * std::log(reference_density / density));
}

/// The state of the vapour against liquid or ice.
struct Saturation {
  double mixing_ratio;
  /// 1 + the rise of `mixing_ratio` by the latent heat of unit mass.
  double feedback;
  /// A sphere gains 4 pi r `growth` kg/s for each unit of supersaturation.
  double growth;

  KOKKOS_FUNCTION Saturation(const Cell& cell, double t, double heat_capacity, bool over_ice) {
    const double heat = over_ice ? 2.834e6 : 2.5e6;
    const double vapour_density = saturation_pressure(t, over_ice) / (r_vapour * t);
    const double diffusivity = 2.26 * std::exp(1.81 * std::log(t / melting_point)) / cell.pressure;
    const double steepness = (heat / (r_vapour * t) - 1) / t;
    mixing_ratio = vapour_density / cell.density;
    feedback = 1 + mixing_ratio * steepness * (heat - r_vapour * t) / heat_capacity;
    growth = 1 / (steepness * heat / conductivity(t) + 1 / (diffusivity * vapour_density));
  }

  /// What must condense to reach saturation.
  constexpr double excess(double vapour) const { return (vapour - mixing_ratio) / feedback; }
};

/// The cloud water that leaves the air just saturated, or 0, by Newton's method. `water` holds the
/// vapour with that cloud water evaporated.
KOKKOS_INLINE_FUNCTION double saturated_cloud(const Water& water, double energy, double density) {
  double cloud = 0;
  for (int iteration = 0; iteration < 20; ++iteration) {
    const Water now{water.vapour - cloud, water.liquid + cloud, water.ice};
    const double t = now.temperature(energy);
    const double saturated = saturation_pressure(t) / (density * r_vapour * t);
    if (iteration == 0 && now.vapour <= saturated) {
      return 0;
    }
    const double heat = vaporisation_heat(t) - r_vapour * t;
    const double change = (now.vapour - saturated) /
                          (1 + saturated * heat * heat / (r_vapour * t * t * now.heat_capacity()));
    cloud += change;
    if (std::fabs(change) < 1e-11) {
      break;
    }
  }
  return clamped(cloud, 0, water.vapour);
}

/// The chance per second that a cubic metre of drops freezes (Bigg 1953).
KOKKOS_INLINE_FUNCTION double freezing_rate(double temperature) {
  return 100 * std::expm1(0.66 * (melting_point - temperature));
}

/// Ice nuclei per cubic metre (Cooper 1986).
KOKKOS_INLINE_FUNCTION double ice_nuclei(double temperature) {
  return std::fmin(5 * std::exp(0.304 * (melting_point - temperature)), 5e5);
}

/// Whether those nuclei act: near water saturation below -8 C, or 8% above ice saturation.
constexpr bool nucleates(double temperature, double over_liquid, double over_ice) {
  return (temperature < 265.15 && over_liquid > 0.999) || over_ice > 1.08;
}

struct FallSpeeds {
  double mass = 0;
  double number = 0;
};

/// Upwind sedimentation of species `mass`, and of species `number` unless that is negative, in
/// substeps that no particle outruns. `speeds(density, mass, number)` may adjust the number.
template <class Speeds>
KOKKOS_FUNCTION double settle(FieldColumn gas, FieldColumn species, int mass, int number, double dt,
                              const Speeds& speeds) {
  int top = -1;
  for (int k = 0; k < gas.levels(); ++k) {
    top = species(mass, k) > trace ? k : top;
  }
  if (top < 0) {
    return 0;
  }
  double thinnest = gas(air::thickness, 0);
  for (int k = 1; k <= top; ++k) {
    thinnest = std::fmin(thinnest, gas(air::thickness, k));
  }
  const int substeps = static_cast<int>(std::ceil(dt * fastest_fall / thinnest));
  double landed = 0;
  for (int substep = 0; substep < substeps; ++substep) {
    double mass_in = 0;
    double number_in = 0;
    for (int k = top; k >= 0; --k) {
      const double q = species(mass, k);
      if (q <= trace && mass_in == 0 && number_in == 0) {
        continue;
      }
      const double density = gas(air::density, k);
      const double depth = gas(air::thickness, k);
      double n = number < 0 ? 0 : species(number, k);
      const FallSpeeds v = q > trace ? speeds(density, q, n) : FallSpeeds{};
      const double reach = dt / (substeps * depth);
      const double q_out = q * std::fmin(1.0, std::fmin(v.mass, fastest_fall) * reach);
      const double n_out = n * std::fmin(1.0, std::fmin(v.number, fastest_fall) * reach);
      species(mass, k) = q - q_out + mass_in / (density * depth);
      if (number >= 0) {
        species(number, k) = n - n_out + number_in / (density * depth);
      }
      mass_in = q_out * density * depth;
      number_in = n_out * density * depth;
    }
    landed += mass_in;
  }
  return landed;
}

}  // namespace lodestone::cloud::detail
