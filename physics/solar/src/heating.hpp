#pragma once

#include "lodestone/radiation/transfer.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {

/// Hot thin gas is far from equilibrium with radiation, and is left to the optically thin losses.
template <class Real>
LODESTONE_INLINE auto is_coronal(Real temperature, Real pressure) {
  return temperature > 2e4 && pressure < 1e5;
}

/// Collective. Solves the transfer through the state, and sets `work.held` on the block's cells.
void find_radiative_heating(const Work& work, const radiation::Opacity& opacity, const Fields& u,
                            radiation::Transfer& transfer);

}  // namespace lodestone::solar::detail
