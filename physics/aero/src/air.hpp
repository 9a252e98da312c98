#pragma once

#include <cmath>

#include "lodestone/aero/gas.hpp"
#include "lodestone/input.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::aero::detail {

/// N2, O2, NO, N and O as rigid rotors and harmonic oscillators with a few electronic levels.
/// Rates are Park's (1993), viscosities Blottner's (1971), mixed by Wilke's rule.
class Air final : public Gas {
 public:
  explicit Air(const Section& keys);

  KOKKOS_FUNCTION double energy(PerSpecies densities, double temperature) const override {
    double total = 0;
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      total += densities[s] * modes(s, temperature).energy;
    }
    return total;
  }

  KOKKOS_FUNCTION GasState state(PerSpecies densities, double energy, double guess) const override {
    GasState gas{guess, 0, 0, 0, 0, {}};
    PerSpecies capacities{};
    for (int iteration = 0; iteration < 50; ++iteration) {
      double excess = -energy;
      gas.heat_capacity = 0;
      LODESTONE_UNROLL
      for (int s = 0; s < count; ++s) {
        const Modes own = modes(s, gas.temperature);
        gas.energies[s] = own.energy;
        capacities[s] = own.heat_capacity;
        excess += densities[s] * own.energy;
        gas.heat_capacity += densities[s] * own.heat_capacity;
      }
      if (!(std::fabs(excess) > 1e-13 * gas.heat_capacity * gas.temperature)) {
        break;
      }
      gas.temperature -= excess / gas.heat_capacity;
    }
    add_transport(densities, capacities, gas);
    return gas;
  }

  KOKKOS_FUNCTION void react(PerSpecies densities, double temperature,
                             Reactions out) const override {
    Bath bath{simd::reciprocal(temperature), std::log(temperature), {}, {}, {}};
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      const Species& own = species_[s];
      const Modes excited = modes(s, temperature);
      bath.moles[s] = std::fmax(densities[s], 0.0) * own.moles_per_kg;
      bath.log_states[s] = own.log_states + own.classical * bath.log_t + std::log(excited.states) -
                           own.formation * bath.inverse_t;
      bath.log_slopes[s] =
          excited.energy * own.inverse_gas_constant * bath.inverse_t * bath.inverse_t;
    }
    constexpr int n2 = 0, o2 = 1, no = 2, n = 3, o = 4, none = -1;
    std::array<double, Reactions::size> numbers{};
    const Reactions sum(numbers.data(), 1);
    add_reaction<n2, none, n, n>(rates_[0], bath, sum);
    add_reaction<o2, none, o, o>(rates_[1], bath, sum);
    add_reaction<no, none, n, o>(rates_[2], bath, sum);
    add_reaction<n2, o, no, n>(rates_[3], bath, sum);
    add_reaction<no, o, o2, n>(rates_[4], bath, sum);
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      out.rate(s) = sum.rate(s);
      out.by_temperature(s) = sum.by_temperature(s);
      LODESTONE_UNROLL
      for (int k = 0; k < count; ++k) {
        out.by_density(s, k) = sum.by_density(s, k);
      }
    }
  }

 private:
  static constexpr int count = 5;
  static constexpr int molecules = 3;

  /// Constant, so that the loops over them unroll.
  static constexpr int levels(int s) { return std::array{1, 3, 2, 3, 4}[s]; }

  /// Energies are in kelvin.
  struct Species {
    double kg_per_mole;
    double moles_per_kg;
    double inverse_gas_constant;
    double classical;  ///< the heat capacity of translation and rotation, over the gas constant
    double formation;
    double vibration;   ///< 0 for an atom
    double log_states;  ///< of translation and rotation at 1 K, in mol/m³
    std::array<double, 4> degeneracy;
    std::array<double, 4> level;
    std::array<double, 3> blottner;
    PerSpecies mass_ratio_root;  ///< the two factors of Wilke's rule, for each partner
    PerSpecies wilke_weight;
  };

  struct Rate {
    double log_factor;
    double power;
    double activation;
    PerSpecies third_body;
  };

  struct Modes {
    double energy;
    double heat_capacity;
    double states;  ///< the partition function of vibration and the electrons
  };

  struct Bath {
    double inverse_t;
    double log_t;
    PerSpecies moles;
    PerSpecies log_states;
    PerSpecies log_slopes;
  };

  LODESTONE_INLINE Modes modes(int s, double t) const {
    const Species& own = species_[s];
    const double inverse_t = simd::reciprocal(t);
    double states = own.degeneracy[0];
    double mean = 0;
    double square = 0;
    LODESTONE_UNROLL
    for (int n = 1; n < levels(s); ++n) {
      const double x = own.level[n] * inverse_t;
      const double weight = own.degeneracy[n] * std::exp(-x);
      states += weight;
      mean += weight * x;
      square += weight * x * x;
    }
    const double inverse_states = simd::reciprocal(states);
    mean *= inverse_states;
    double capacity = square * inverse_states - mean * mean;
    if (s < molecules) {
      const double x = own.vibration * inverse_t;
      const double boltzmann = std::exp(-x);
      const double sum = simd::reciprocal(1 - boltzmann);
      states *= sum;
      mean += x * boltzmann * sum;
      capacity += x * x * boltzmann * sum * sum;
    }
    const double r = mixture().gas_constants[s];
    return {r * (own.formation + t * (own.classical + mean)), r * (own.classical + capacity),
            states};
  }

  /// `gas.heat_capacity` arrives per volume.
  LODESTONE_INLINE void add_transport(const PerSpecies& densities, const PerSpecies& capacities,
                                      GasState& gas) const {
    const double log_t = std::log(gas.temperature);
    PerSpecies root{};  // of the viscosity in poise
    PerSpecies inverse_root{};
    PerSpecies moles{};
    double density = 0;
    double at_constant_pressure = gas.heat_capacity;
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      const auto& fit = species_[s].blottner;
      root[s] = std::exp(0.5 * ((fit[0] * log_t + fit[1]) * log_t + fit[2]));
      inverse_root[s] = simd::reciprocal(root[s]);
      moles[s] = densities[s] * species_[s].moles_per_kg;
      density += densities[s];
      at_constant_pressure += densities[s] * mixture().gas_constants[s];
    }
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      double hindrance = 0;
      LODESTONE_UNROLL
      for (int k = 0; k < count; ++k) {
        const double term = 1 + root[s] * inverse_root[k] * species_[s].mass_ratio_root[k];
        hindrance += moles[k] * term * term * species_[s].wilke_weight[k];
      }
      const double share = 0.1 * root[s] * root[s] * moles[s] * simd::reciprocal(hindrance);
      gas.viscosity += share;
      gas.conductivity += share * (capacities[s] + 2.25 * mixture().gas_constants[s]);  // Eucken
    }
    gas.diffusivity = lewis_ * gas.conductivity * density / at_constant_pressure;
    gas.heat_capacity /= density;
  }

  /// A + B = C + D, or A + M = C + D + M if B is negative.
  template <int A, int B, int C, int D>
  LODESTONE_INLINE void add_reaction(const Rate& rate, const Bath& bath, Reactions out) const {
    const auto change = [](int s) { return (s == C) + (s == D) - (s == A) - (s == B); };
    const PerSpecies& c = bath.moles;
    double log_balance = 0;
    double balance_slope = 0;
    double colliders = B < 0 ? 0 : 1;
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      log_balance += change(s) * bath.log_states[s];
      balance_slope += change(s) * bath.log_slopes[s];
      colliders += B < 0 ? rate.third_body[s] * c[s] : 0;
    }
    const double log_rate =
        rate.log_factor + rate.power * bath.log_t - rate.activation * bath.inverse_t;
    const double forward = std::exp(log_rate);
    const double backward = std::exp(log_rate - log_balance);
    const double partner = B < 0 ? 1 : c[B < 0 ? 0 : B];
    const double reverse = backward * c[C] * c[D];
    const double net = forward * c[A] * partner - reverse;
    const double rate_slope = (rate.power + rate.activation * bath.inverse_t) * bath.inverse_t;
    PerSpecies slopes{};
    LODESTONE_UNROLL
    for (int k = 0; k < count; ++k) {
      const double direct = forward * ((k == A ? partner : 0) + (k == B ? c[A] : 0)) -
                            backward * ((k == C ? c[D] : 0) + (k == D ? c[C] : 0));
      slopes[k] = (colliders * direct + rate.third_body[k] * net) * species_[k].moles_per_kg;
    }
    LODESTONE_UNROLL
    for (int s = 0; s < count; ++s) {
      if (change(s) != 0) {
        const double mass = change(s) * species_[s].kg_per_mole;
        out.rate(s) += mass * colliders * net;
        out.by_temperature(s) += mass * colliders * (net * rate_slope + reverse * balance_slope);
        LODESTONE_UNROLL
        for (int k = 0; k < count; ++k) {
          out.by_density(s, k) += mass * slopes[k];
        }
      }
    }
  }

  std::array<Species, count> species_{};
  std::array<Rate, 5> rates_{};
  double lewis_;
};

}  // namespace lodestone::aero::detail
