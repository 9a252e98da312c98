#pragma once

#include "lodestone/mhd/modules.hpp"

namespace lodestone::mhd::detail {

/// Collective. A start passes through velocity and pressure, which rounds it. If `problem` starts
/// from a checkpoint of this very mesh, this gives the state back the bits that the checkpoint has.
void restore_checkpoint_bits(const Problem& problem, const Layout& layout, const Domain& domain);

}  // namespace lodestone::mhd::detail
