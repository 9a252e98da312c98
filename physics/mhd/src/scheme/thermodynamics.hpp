#pragma once

#include "cell.hpp"
#include "scheme/stage.hpp"

namespace lodestone::mhd::detail {

/// The equation of state as the stencils use it. An ideal or isothermal gas is a formula. For any
/// other, `tabulate` asks the module once for each cell, so that no stencil makes a virtual call.
struct Thermodynamics {
  /// Positions in `table`. Gamma is the density times the square of the sound speed, over the
  /// pressure.
  static constexpr int pressure_field = 0;
  static constexpr int gamma_field = 1;

  Layout layout;
  double gamma;         ///< 1 unless the gas is ideal
  double energy_ratio;  ///< the internal energy over the pressure; 1 unless the gas is ideal
  Values table;         ///< empty if there is a formula

  Thermodynamics(const GasLaw& gas_law, Values module_table)
      : layout(gas_law.layout),
        gamma(gas_law.ideal() ? gas_law.gamma : 1),
        energy_ratio(gas_law.ideal() ? 1 / (gas_law.gamma - 1) : 1),
        table(module_table) {}

  static int table_fields(const GasLaw& gas_law) {
    return gas_law.ideal() || gas_law.layout.isothermal > 0 ? 0 : 2;
  }

  template <class Place, class Stored>
  LODESTONE_INLINE auto flow(const Place& site, const BasicFields<Stored>& u,
                             std::int64_t shift = 0) const {
    return flow_at<typename Place::Pack>(u, site.offset() + shift, layout);
  }

  /// Not for a locally isothermal gas. One of the two terms is zero, which spares a branch.
  template <class Real>
  LODESTONE_INLINE Real formula_pressure(const Flow<Real>& gas) const {
    return simd::mul_add(simd::splat<Real>(gamma - 1), gas.internal_energy,
                         simd::splat<Real>(layout.isothermal) * gas.density);
  }

  /// `gas` is the flow that lies `shift` from the site.
  template <class Place, class Real>
  LODESTONE_INLINE Real pressure(const Place& site, const Flow<Real>& gas,
                                 std::int64_t shift = 0) const {
    if (layout.temperatures != nullptr) {
      return isothermal_square<Real>(layout, site.offset() + shift) * gas.density;
    }
    return table ? site(table, pressure_field, shift) : formula_pressure(gas);
  }

  /// The density times the square of the sound speed.
  template <class Place, class Real>
  LODESTONE_INLINE Real stiffness(const Place& site, const Flow<Real>& gas) const {
    return (table ? site(table, gamma_field) : simd::splat<Real>(gamma)) * pressure(site, gas);
  }
};

/// What a module is told of one lane of a Pack.
template <class Real>
LODESTONE_INLINE Cell cell_in_lane(const Flow<Real>& flow, Real pressure, int lane, Vec3 position,
                                   double time) {
  const auto of = [lane](const Triple<Real>& v) {
    return Vec3{simd::lane(v.x, lane), simd::lane(v.y, lane), simd::lane(v.z, lane)};
  };
  return {position,
          time,
          {simd::lane(flow.density, lane), simd::lane(pressure, lane), of(flow.velocity),
           of(flow.field)},
          simd::lane(flow.internal_energy, lane)};
}

/// Calls `visit(cell, lane)` for the lanes of a site whose gas is physical. A module never sees
/// another. `position(at)` gives the centre of a cell.
template <class Real, class Stored, class Position, class Visit>
LODESTONE_INLINE void visit_cells(const simd::BasicSite<Real>& site, const Thermodynamics& gas,
                                  const Flow<simd::PackOf<Real>>& flow,
                                  const BasicFields<Stored>& u, Moment now,
                                  const Position& position, const Visit& visit) {
  const auto pressure = gas.pressure(site, flow);
  for (int lane = 0; lane < simd::width_of<Real>; ++lane) {
    if (site.lanes().has(lane)) {
      Cell cell =
          cell_in_lane(flow, pressure, lane, position(site.at() + along(0, lane)), now.time);
      cell.scalars = concentrations_at(u, site.offset() + lane, gas.layout, cell.gas.density);
      cell.sums = now.sums;
      if (cell.gas.density > 0 && cell.internal_energy > 0) {
        visit(cell, lane);
      }
    }
  }
}

/// Fills the table in `cells`, if there is one. A cell that is not physical gets a pressure and a
/// stiffness that are not positive.
template <class Real>
void tabulate(const GasLaw& gas_law, const BasicFields<Real>& u, const Range& cells, Values table) {
  if (!table) {
    return;
  }
  for_each(
      "lodestone::mhd::equation_of_state", cells, KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        const double pressure = flow.physical() ? gas_law.pressure(flow) : -1;
        table[Thermodynamics::pressure_field][u.offset(at)] = pressure;
        table[Thermodynamics::gamma_field][u.offset(at)] =
            pressure > 0 ? gas_law.stiffness(flow) / pressure : 1;
      });
}

}  // namespace lodestone::mhd::detail
