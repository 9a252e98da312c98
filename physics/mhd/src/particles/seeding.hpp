#pragma once

#include "lodestone/particles.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// Collective. From the domain's state, whose ghosts are filled.
void seed_kind(const ParticleSettings& kind, const Settings& settings, const Domain& domain,
               const ParticleGrid& grid, Particles& particles);

}  // namespace lodestone::mhd::detail
