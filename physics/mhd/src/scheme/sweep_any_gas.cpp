#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

template <class Real>
void sweep_any_gas(const Tile<Real>& tile) {
  sweep_all_axes<AnyMethod<Real>, ModuleGas<Real>>(tile);
}

template void sweep_any_gas(const Tile<float>&);
template void sweep_any_gas(const Tile<double>&);

}  // namespace lodestone::mhd::detail
