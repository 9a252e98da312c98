#pragma once

// Heating is found once in a step, but the gas may reach its balance with the radiation in a small
// part of one. Where it would, the step divides the whole change of the specific energy by the
// stiffness times the step. That is a linearly implicit step, and keeps every steady state exact.

#include "work.hpp"

namespace lodestone::solar::detail {

/// Below this product of the stiffness and the step, even the thin losses may simply be held.
inline constexpr double least_stiff = 0.25;

/// The inverse of the longest step over which a cell's heating may be held. `emission_growth` is
/// how fast its net emission per volume grows with ln T at a fixed opacity, and `energy` is its
/// internal energy per volume.
LODESTONE_INLINE Pack stiffness_of(const eos::Gas& gas, const TablePlace<Pack>& place, Pack density,
                                   Pack energy, Pack heating, Pack emission_growth) {
  constexpr double most_relaxations = 1.5;  // holding the heating is unstable beyond 2
  const Pack warming = gas.warming(place, energy * simd::reciprocal(density));
  // However little the emission grows, a step changes neither T nor the energy by over a half.
  const Pack size = 2 * most_relaxations * simd::abs(heating);
  const Pack response = simd::max(warming * (emission_growth + size), size);
  return (1 / most_relaxations) * response * simd::reciprocal(energy);
}

/// Divides the change of the specific internal energy from `start` to `next` by `relaxations`,
/// which is the stiffness times the step, where that exceeds 1.
LODESTONE_INLINE void relax(const Conserved& start, Conserved& next, Pack relaxations) {
  const Pack volume = simd::reciprocal(start.density);
  const Pack unchanged = next.density * volume * start.internal_energy(volume);
  const Pack change = next.internal_energy(simd::reciprocal(next.density)) - unchanged;
  const Pack withheld = change * (1.0 - simd::reciprocal(simd::max(relaxations, splat<Pack>(1))));
  next.energy = relaxations > 1.0 && next.density > 0.0 ? next.energy - withheld : next.energy;
}

}  // namespace lodestone::solar::detail
