#pragma once

#include "lodestone/mhd/modules.hpp"

namespace lodestone::mhd::detail {

/// The locally isothermal gas, α-viscosity, β-cooling and damping zones.
void add_disc_modules(Modules& modules);

}  // namespace lodestone::mhd::detail
