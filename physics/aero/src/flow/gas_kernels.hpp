#pragma once

// The light kernels that call the gas. `GasRef` is a DeviceRef, or anything else with its `->`.

#include "flow/spalart_allmaras.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::aero::detail {

template <int Species>
LODESTONE_INLINE PerSpecies densities_at(const Fields& fields, Index at) {
  PerSpecies densities{};
  LODESTONE_UNROLL
  for (int s = 0; s < Species; ++s) {
    densities[s] = fields(s, at);
  }
  return densities;
}

/// Sets the primitive fields but the shock sensor, ghosts too, and the temperature of the state.
template <class F, class GasRef>
void find_primitives(const Work& work, GasRef gas) {
  const Fields u = work.state;
  const Fields w = work.primitive;
  const PerSpecies gas_constants = work.gas_constants;
  for_each(
      "lodestone::aero::primitives", work.block.with_ghosts(), KOKKOS_LAMBDA(Index at) {
        constexpr Layout l = F::layout();
        const PerSpecies densities = densities_at<l.species>(u, at);
        double density = 0;
        double gas_constant = 0;
        LODESTONE_UNROLL
        for (int s = 0; s < l.species; ++s) {
          density += densities[s];
          gas_constant += densities[s] * gas_constants[s];
        }
        const double volume = 1 / density;
        const Vec3 velocity = volume * vector_at(u, l.momentum(), at);
        const GasState own =
            gas->state(densities, u(l.energy(), at) - 0.5 * density * dot(velocity, velocity),
                       u(l.unknowns(), at));
        double eddies = 0;
        if (l.turbulent) {
          w(l.eddy(), at) = volume * u(l.eddy(), at);
          w(l.molecular_viscosity(), at) = own.viscosity;
          eddies = u(l.eddy(), at) * wall_damping(u(l.eddy(), at) / own.viscosity);
        }
        LODESTONE_UNROLL
        for (int s = 0; s < l.species; ++s) {
          w(l.energies() + s, at) = own.energies[s];
          if (l.species > 1) {
            w(s, at) = volume * densities[s];
          }
        }
        set_vector(w, l.momentum(), at, velocity);
        u(l.unknowns(), at) = own.temperature;
        w(l.energy(), at) = own.temperature;
        w(l.pressure(), at) = gas_constant * own.temperature;
        w(l.density(), at) = density;
        w(l.heat_capacity(), at) = own.heat_capacity;
        w(l.viscosity(), at) = own.viscosity + eddies;
        w(l.conductivity(), at) = own.conductivity + (own.heat_capacity + volume * gas_constant) *
                                                         (1 / turbulent_prandtl) * eddies;
        if (l.species > 1) {
          w(l.diffusivity(), at) = own.diffusivity + 1 / turbulent_schmidt * eddies;
        }
      });
}

template <class F, class GasRef>
void find_reactions(const Work& work, GasRef gas) {
  const Fields u = work.state;
  const Fields out = work.chemistry;
  for_each(
      "lodestone::aero::reactions", work.block.interior(), KOKKOS_LAMBDA(Index at) {
        constexpr Layout l = F::layout();
        const Reactions own = gas->react(densities_at<l.species>(u, at), u(l.unknowns(), at));
        LODESTONE_UNROLL
        for (int s = 0; s < l.species; ++s) {
          out(s, at) = own.rates[s];
          out(l.rate_by_temperature(s), at) = own.by_temperature[s];
          LODESTONE_UNROLL
          for (int k = 0; k < l.species; ++k) {
            out(l.rate_by_density(s, k), at) = own.by_density[s][k];
          }
        }
      });
}

}  // namespace lodestone::aero::detail
