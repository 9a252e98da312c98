#include "faults.hpp"

#include <fmt/format.h>

#include "scheme/time_step.hpp"

namespace lodestone::mhd::detail {
namespace {

Peak peak_of(const Range& cells, const Fields& rates) {
  return peak_over(time_step_label, cells, KOKKOS_LAMBDA(Index at) { return rates(0, at); });
}

/// The density and the internal energy, as x and y.
template <class Real>
Vec3 probe(const GasLaw& gas_law, const BasicFields<Real>& u, Index cell) {
  return reduce(
      "lodestone::mhd::probe", {cell, cell + Index{1, 1, 1}}, Vec3{},
      KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        return Vec3{flow.density, flow.internal_energy, 0};
      },
      Add{});
}

}  // namespace

template <class Real>
Fault limiting_cell(const Workspace& work, const Terms<Real>& terms, const BasicFields<Real>& u,
                    double time, const BasicFields<Real>& scratch) {
  const Range cells = work.geometry.lattice.places();
  if (cells.empty()) {
    return {{}, "", -infinity};
  }
  const Fields rates(reinterpret_cast<double*>(scratch.data(0)), 1, scratch.range());
  const Kokkos::View<int> no_alarm("lodestone::mhd::alarm");
  tabulate(work.settings.gas_law(), u, cells, work.gas.table);
  highest_wave_rate(work, u, no_alarm.data(), rates);
  Peak peak = peak_of(cells, rates);
  peak.value /= work.settings.cfl;
  std::string cause = std::isinf(peak.value) ? "the gas is not physical" : "the waves are fastest";
  for (const auto& term : terms) {
    if (!std::isinf(peak.value) && term->step_rate(u, time, rates) > peak.value) {
      peak = peak_of(cells, rates);
      cause = std::string(term->name()) + " limits the step";
    }
  }
  const Vec3 gas = probe(work.settings.gas_law(), u, peak.at);
  return {peak.at, fmt::format("{} (density {:.3e}, internal energy {:.3e})", cause, gas.x, gas.y),
          peak.value};
}

template Fault limiting_cell(const Workspace&, const Terms<float>&, const BasicFields<float>&,
                             double, const BasicFields<float>&);
template Fault limiting_cell(const Workspace&, const Terms<double>&, const Fields&, double,
                             const Fields&);

}  // namespace lodestone::mhd::detail
