#pragma once

#include "lodestone/communicator.hpp"
#include "lodestone/fields.hpp"

namespace lodestone::linear {

/// This rank's share of a mesh of `cells`, if each line along `axis` must lie on one rank.
Range pencil_of(Index cells, int axis, const Communicator& ranks);

/// Collective. The same fields over `wanted`. The ranges of `values` on all ranks must tile the
/// mesh. What goes to another rank passes through the host.
Fields redistribute(const Fields& values, const Range& wanted, const Communicator& ranks);

}  // namespace lodestone::linear
