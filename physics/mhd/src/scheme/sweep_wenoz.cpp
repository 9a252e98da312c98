#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

template <class Real>
void sweep_wenoz(const Tile<Real>& tile) {
  sweep_all_axes<TunedMethod<Real, Reconstruction::wenoz>, InlineGas<Real>>(tile);
}

template void sweep_wenoz(const Tile<float>&);
template void sweep_wenoz(const Tile<double>&);

}  // namespace lodestone::mhd::detail
