#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

template <class Real>
void sweep_plm(const Tile<Real>& tile) {
  sweep_all_axes<TunedMethod<Real, Reconstruction::plm>, InlineGas<Real>>(tile);
}

template void sweep_plm(const Tile<float>&);
template void sweep_plm(const Tile<double>&);

}  // namespace lodestone::mhd::detail
