#include "scheme/stage_sweep.hpp"

namespace lodestone::mhd::detail {
namespace {

bool sweep_upwind_plm(const SweepTask<float>& /*task*/) { return false; }

bool sweep_upwind_plm(const SweepTask<double>& task) {
  return task.scheme.reconstruction == Reconstruction::plm &&
         sweep_with<TunedMethod<Reconstruction::plm, true, true>>(task);
}

}  // namespace

template <class Real>
bool sweep_tuned(const SweepTask<Real>& task) {
  const auto [reconstruction, riemann, uct_hlld] = task.scheme;
  if (task.gas.table || task.stage.falls_back()) {
    return false;
  }
  if (uct_hlld) {
    return sweep_upwind_plm(task);
  }
  if (reconstruction == Reconstruction::plm && riemann == Riemann::hlld) {
    sweep_with<TunedMethod<Reconstruction::plm, true>>(task);
  } else if (reconstruction == Reconstruction::wenoz && riemann == Riemann::hlld) {
    sweep_with<TunedMethod<Reconstruction::wenoz, true>>(task);
  } else if (reconstruction == Reconstruction::plm && riemann == Riemann::hllc) {
    sweep_with<TunedMethod<Reconstruction::plm, false>>(task);
  } else {
    return false;
  }
  return true;
}

template bool sweep_tuned(const SweepTask<float>&);
template bool sweep_tuned(const SweepTask<double>&);

}  // namespace lodestone::mhd::detail
