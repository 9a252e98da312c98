#pragma once

#include "work.hpp"

namespace lodestone::solar::detail {

/// One pass of slope-limited diffusion along each axis in turn. The ghosts of `u` must be filled.
void diffuse(const Work& work, double dt, const Fields& u, const std::array<Fields, 2>& scratch);

/// Adds to fields 0 and 1 of `heating` the resistive and the viscous heating of such a pass, per
/// unit volume and time.
void add_diffusive_heating(const Work& work, double dt, const Fields& u, const Fields& heating);

}  // namespace lodestone::solar::detail
