#include "scheme/stage_sweep.hpp"

namespace lodestone::mhd::detail {

template <class Real>
void sweep_any(const SweepTask<Real>& task) {
  // Fewer variables and a shorter stencil leave room for larger tiles. In 32 bits there is enough.
  if constexpr (!simd::is_narrow<Real>) {
    if (!task.gas.table) {
      task.scheme.reconstruction == Reconstruction::plm ? sweep_with<AnyMethod<1, false>>(task)
                                                        : sweep_with<AnyMethod<2, false>>(task);
      return;
    }
  }
  sweep_with<AnyMethod<2, true>>(task);
}

template void sweep_any(const SweepTask<float>&);
template void sweep_any(const SweepTask<double>&);

}  // namespace lodestone::mhd::detail
