#pragma once

#include "work.hpp"

namespace lodestone::solar::detail {

/// One pass of slope-limited diffusion along each axis in turn. The ghosts of `u` must be filled.
void diffuse(const Work& work, double dt, const Fields& u, const std::array<Fields, 2>& scratch);

}  // namespace lodestone::solar::detail
