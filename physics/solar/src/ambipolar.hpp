#pragma once

// Ambipolar diffusion: the field drifts with the ions through the neutral gas, and friction turns
// the work of the drift into heat. With j = curl B, in the state's units,
//
//   dB/dt = curl(A (j x B) x B),   heating = A |j x B|^2,   A = (neutral share)^2 / friction.

#include "boundaries.hpp"

namespace lodestone::solar::detail {

/// Collective. Advances the state's field and energy by `dt`, in as many stages of the first-order
/// Runge-Kutta-Legendre method (Meyer, Balsara and Aslam 2012) as its stability needs.
void diffuse_ambipolar(const Ambipolar& settings, const Work& work, Domain& domain,
                       const Boundaries& boundaries, double dt,
                       const std::array<Fields, 2>& scratch);

/// Sets field 0 of `out` to the heating per volume. The ghosts of `u` must be filled.
void find_ambipolar_heating(const Ambipolar& settings, const Work& work, const Fields& u,
                            const Fields& out);

}  // namespace lodestone::solar::detail
