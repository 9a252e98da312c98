#include "scheme/flux_sweep.hpp"

namespace lodestone::mhd::detail {

template <class Real>
void sweep_any_scheme(const Tile<Real>& tile) {
  sweep_all_axes<AnyMethod<Real>, InlineGas<Real>>(tile);
}

template void sweep_any_scheme(const Tile<float>&);
template void sweep_any_scheme(const Tile<double>&);

}  // namespace lodestone::mhd::detail
