#include "scheme/time_step.hpp"

#include "workspace.hpp"

namespace lodestone::mhd::detail {

template <class Real>
CheckedWaveRate<Real>::CheckedWaveRate(const Workspace& work, const BasicFields<Real>& state,
                                       const int* flag)
    : waves{work.geometry, work.gas, sum_weight(work.settings)}, u(state), alarm(flag) {}

template struct CheckedWaveRate<float>;
template struct CheckedWaveRate<double>;

template <class Real>
double highest_wave_rate(const Workspace& work, const BasicFields<Real>& u, const int* alarm,
                         Values each_cell) {
  return highest_rate<Real, ManyThreads>(work.geometry.lattice, each_cell,
                                         CheckedWaveRate<Real>(work, u, alarm));
}

template double highest_wave_rate(const Workspace&, const BasicFields<float>&, const int*, Values);
template double highest_wave_rate(const Workspace&, const Fields&, const int*, Values);

}  // namespace lodestone::mhd::detail
