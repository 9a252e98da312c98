#pragma once

#include "formulas/source.hpp"
#include "scheme/thermodynamics.hpp"
#include "scheme/time_step.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// What a program needs of the state. The rest need not pass through memory.
struct Needs {
  bool velocity;
  bool field;
  bool heat;

  Needs(const FormulaProgram& program, const Layout& layout, bool with_heat)
      : heat(layout.isothermal == 0 &&
             (with_heat || program.uses(symbol::pressure, symbol::pressure) ||
              program.gives(FormulaSource::mass) ||
              program.uses(symbol::internal_energy, symbol::internal_energy))) {
    velocity = heat || program.uses(symbol::velocity, symbol::velocity + 2);
    for (int n = 0; n < FormulaSource::heating; ++n) {
      velocity = velocity || program.gives(n);
    }
    field =
        layout.magnetic && (with_heat || heat || program.uses(symbol::field, symbol::field + 2));
  }
};

/// Gives one of a source's programs the variables of a site, and checks its results.
template <class Real>
struct FormulaInputs {
  FormulaProgram program;
  Needs needs;
  Thermodynamics gas;
  Metric metric;
  BasicFields<Real> in;
  Moment now;

  LODESTONE_INLINE Flow<Pack> flow_at(const Site& site) const {
    StoredCell<Pack> cell{site(in, state::density), {}, {}, {}, {}};
    if (needs.velocity) {
      cell.momentum = site.vector(in, state::momentum);
    }
    if (needs.heat) {
      cell.energy = site(in, state::energy);
    }
    if (needs.field) {
      const int faces = gas.layout.face_field();
      cell.lower_faces = site.vector(in, faces);
      each_axis(
          [&](auto axis) { cell.upper_faces[axis] = site(in, faces + axis, in.stride(axis)); });
    }
    Flow<Pack> flow = flow_of(cell, true);
    if (!needs.heat) {  // exact for an isothermal gas, and for any other only positive
      flow.internal_energy = gas.layout.isothermal > 0
                                 ? isothermal_square<Pack>(gas.layout, site.offset()) * flow.density
                                 : flow.density;
    }
    return flow;
  }

  LODESTONE_INLINE static auto is_sound(const Flow<Pack>& flow) {
    return flow.physical() & (flow.internal_energy + flow.density < infinity);
  }

  LODESTONE_INLINE Pack value_of(int variable, const Site& site, const Flow<Pack>& flow) const {
    if (variable < symbol::density) {
      return position_or_time(variable, metric.position<Pack>(site.at()), now.time);
    }
    if (variable < symbol::velocity) {
      return variable == symbol::density ? flow.density : gas.pressure(site, flow);
    }
    if (variable < symbol::internal_energy) {
      return variable < symbol::field ? part_along(variable - symbol::velocity, flow.velocity)
                                      : part_along(variable - symbol::field, flow.field);
    }
    if (variable >= symbol::first_scalar) {
      return site(in, gas.layout.first_scalar() + variable - symbol::first_scalar) * flow.volume;
    }
    return variable == symbol::internal_energy
               ? flow.internal_energy
               : simd::splat<Pack>(now.sums[variable - symbol::first_sum]);
  }

  /// A cell that is not physical, or whose result is not finite, gets 0. Only the second is
  /// reported.
  LODESTONE_INLINE Pack checked(int n, Pack value, const Site& site, const Flow<Pack>& flow) const {
    const auto sound = is_sound(flow);
    const auto finite = value * 0 == 0;
    if (simd::any(sound & (value * 0 != 0))) {
      const Pack bad = sound ? value : Pack{};
      for (int lane = 0; lane < simd::width; ++lane) {
        if (site.lanes().has(lane)) {
          program.checked(n, simd::lane(bad, lane), metric.position(site.at() + along(0, lane)),
                          now.time);
        }
      }
    }
    return (sound & finite) ? value : Pack{};
  }
};

/// `with_heat` gives each flow its true heat, even if the formulas do not read it.
template <class Real>
FormulaInputs<Real> formula_inputs(const Workspace& work, const FormulaProgram& program,
                                   const BasicFields<Real>& u, double time, bool with_heat) {
  return {program,  Needs(program, work.gas.layout, with_heat),
          work.gas, work.geometry.metric,
          u,        work.sums.at(time)};
}

}  // namespace lodestone::mhd::detail
