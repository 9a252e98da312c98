#include "terms/floors.hpp"

#include <array>

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Returns the cells raised, and the mass and the energy added, as x, y and z.
template <class Real>
struct RaiseToFloors {
  Floors floors;
  GasLaw gas_law;
  Metric metric;
  BasicFields<Real> u;

  KOKKOS_FUNCTION double raised_heat(const Flow<double>& flow, Index at) const {
    if (gas_law.layout.isothermal > 0) {
      return isothermal_square(gas_law.layout, u.offset(at)) * flow.density;
    }
    return floors.pressure > 0 && gas_law.pressure(flow) < floors.pressure
               ? gas_law.internal_energy(flow.density, floors.pressure)
               : flow.internal_energy;
  }

  KOKKOS_FUNCTION Vec3 operator()(Index at) const {
    const Flow<double> flow = gas_law.flow(u, at);
    if (!flow.physical()) {
      return {};
    }
    Flow<double> raised = flow;
    raised.density = simd::max(simd::max(flow.density, floors.density),
                               floors.density_per_field_squared * square_norm(flow.field));
    const double mass = raised.density - flow.density;
    const double heat = raised_heat(raised, at) - flow.internal_energy;
    if (mass == 0 && (heat == 0 || gas_law.layout.isothermal > 0)) {
      return {};
    }
    const double energy = heat + 0.5 * mass * square_norm(flow.velocity);
    const auto factor = static_cast<Real>(raised.density / flow.density);
    for (int axis = 0; axis < 3; ++axis) {
      u(state::momentum + axis, at) *= factor;
    }
    for (int field = gas_law.layout.first_scalar(); field < gas_law.layout.count(); ++field) {
      u(field, at) *= factor;
    }
    u(state::density, at) = static_cast<Real>(raised.density);
    if (gas_law.layout.has_energy()) {
      u(state::energy, at) += static_cast<Real>(energy);
    }
    return {1, metric.volume(at) * mass, metric.volume(at) * energy};
  }
};

}  // namespace

Floors::Floors(const Section& keys, const Layout& layout)
    : density(keys.find<double>("density_floor", at_least(0)).value_or(0)),
      pressure(keys.find<double>("pressure_floor", at_least(0)).value_or(0)) {
  if (pressure > 0 && layout.isothermal > 0) {
    keys.reject("pressure_floor", "mhd.eos is isothermal, so set mhd.density_floor instead");
  }
  if (const auto speed = keys.find<double>("max_alfven_speed", between(1e-100, 1e100))) {
    if (!layout.magnetic) {
      keys.reject("max_alfven_speed", "mhd.magnetic is false, so leave it out");
    }
    density_per_field_squared = 1 / (*speed * *speed);
  }
}

template <class Real>
void Floors::apply(const BasicFields<Real>& u, const GasLaw& gas_law, const Domain& domain,
                   Tallies& tallies) const {
  if (!any()) {
    return;
  }
  const Vec3 own = reduce("lodestone::mhd::floors", domain.block().interior(), Vec3{},
                          RaiseToFloors<Real>{*this, gas_law, domain.metric(), u}, Add{});
  std::array<double, 3> added{own.x, own.y, own.z};
  domain.communicator().reduce(added, Reduction::sum);
  tallies.counts[floor_counter] += static_cast<std::int64_t>(added[0]);
  tallies.amounts[floor_mass] += added[1];
  tallies.amounts[floor_energy] += added[2];
}

template void Floors::apply(const BasicFields<float>&, const GasLaw&, const Domain&,
                            Tallies&) const;
template void Floors::apply(const Fields&, const GasLaw&, const Domain&, Tallies&) const;

}  // namespace lodestone::mhd::detail
