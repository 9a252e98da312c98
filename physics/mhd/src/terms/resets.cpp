#include "terms/resets.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Returns the mass and the energy added, as x and y.
template <class Real>
struct ResetCell {
  const DeviceRef<Reset>* modules;
  int count;
  GasLaw gas_law;
  Metric metric;
  BasicFields<Real> u;
  Moment now;
  double dt;

  /// A scalar's new value may depend on the others, so all are asked before any is stored.
  KOKKOS_FUNCTION void set_scalars(const Reset& reset, const Cell& cell, double density,
                                   Index at) const {
    constexpr int batch = 16;
    for (int first = 0; first < gas_law.layout.scalars; first += batch) {
      const int size = simd::min(+batch, gas_law.layout.scalars - first);
      std::array<double, batch> values{};
      for (int n = 0; n < size; ++n) {
        values[n] = reset.scalar(cell, first + n, dt);
      }
      for (int n = 0; n < size; ++n) {
        u(gas_law.layout.first_scalar() + first + n, at) = static_cast<Real>(density * values[n]);
      }
    }
  }

  KOKKOS_FUNCTION Vec3 set(const Reset& reset, const Cell& cell, Index at) const {
    const Primitive gas = reset.state(cell, dt);
    const double heat = gas_law.internal_energy(gas.density, gas.pressure, u.offset(at));
    const double energy =
        (heat - cell.internal_energy) + 0.5 * (gas.density * square_norm(gas.velocity) -
                                               cell.gas.density * square_norm(cell.gas.velocity));
    set_scalars(reset, cell, gas.density, at);
    u(state::density, at) = static_cast<Real>(gas.density);
    for (int axis = 0; axis < 3; ++axis) {
      u(state::momentum + axis, at) = static_cast<Real>(gas.density * gas.velocity[axis]);
    }
    if (gas_law.layout.has_energy()) {
      u(state::energy, at) = static_cast<Real>(
          heat + 0.5 * (gas.density * square_norm(gas.velocity) + square_norm(cell.gas.field)));
    }
    return metric.volume(at) * Vec3{gas.density - cell.gas.density, energy, 0};
  }

  KOKKOS_FUNCTION Vec3 operator()(Index at) const {
    Vec3 added;
    for (int n = 0; n < count; ++n) {
      const Flow<double> flow = gas_law.flow(u, at);
      if (!flow.physical()) {
        break;
      }
      if (const Cell cell = gas_law.cell(flow, u, at, metric.position(at), now);
          modules[n]->covers(cell)) {
        added = added + set(*modules[n], cell, at);
      }
    }
    return added;
  }
};

}  // namespace

template <class Real>
std::array<double, 2> apply_resets(const ModuleList<Reset>& resets, const GasLaw& gas_law,
                                   const Domain& domain, const BasicFields<Real>& u, Moment now,
                                   double dt) {
  const Vec3 own = reduce(
      "lodestone::mhd::resets", domain.block().interior(), Vec3{},
      ResetCell<Real>{resets.device(), resets.size(), gas_law, domain.metric(), u, now, dt}, Add{});
  std::array<double, 2> added{own.x, own.y};
  domain.communicator().reduce(added, Reduction::sum);
  return added;
}

template std::array<double, 2> apply_resets(const ModuleList<Reset>&, const GasLaw&, const Domain&,
                                            const BasicFields<float>&, Moment, double);
template std::array<double, 2> apply_resets(const ModuleList<Reset>&, const GasLaw&, const Domain&,
                                            const Fields&, Moment, double);

}  // namespace lodestone::mhd::detail
