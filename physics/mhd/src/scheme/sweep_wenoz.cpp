#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

void sweep_wenoz(const Tile& tile) {
  sweep_all_axes<TunedMethod<Reconstruction::wenoz>, InlineGas>(tile);
}

}  // namespace lodestone::mhd::detail
