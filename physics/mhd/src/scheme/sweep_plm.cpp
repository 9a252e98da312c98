#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

void sweep_plm(const Tile& tile) {
  sweep_all_axes<TunedMethod<Reconstruction::plm>, InlineGas>(tile);
}

}  // namespace lodestone::mhd::detail
