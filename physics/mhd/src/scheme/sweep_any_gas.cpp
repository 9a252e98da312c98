#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

void sweep_any_gas(const Tile& tile) { sweep_all_axes<AnyMethod, ModuleGas>(tile); }

}  // namespace lodestone::mhd::detail
