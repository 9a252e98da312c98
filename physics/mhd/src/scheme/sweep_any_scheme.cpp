#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

void sweep_any_scheme(const Tile& tile) { sweep_all_axes<AnyMethod, InlineGas>(tile); }

}  // namespace lodestone::mhd::detail
