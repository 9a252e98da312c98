// The mass, force and heating of the sources that are formulas, and their limit on the step.

#include "formulas/source.hpp"
#include "scheme/time_step.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Finding the limit takes several evaluations, so it is kept in the tallies. It is found again
/// after this many steps, or sooner if the sources may by then have changed a cell by a few
/// percent.
constexpr double steps_between_checks = 16;
constexpr double share_of_limit_between_checks = 0.25;
const std::string rate_tally = "source_step_rate";
const std::string next_check_tally = "source_next_check";
const std::string last_step_tally = "source_last_step";

const FormulaSource* as_formula(const DevicePtr<Source>& source) {
  return dynamic_cast<const FormulaSource*>(&source.host());
}

/// What a program needs of the state. The rest need not pass through memory.
struct Needs {
  bool position;
  bool velocity;
  bool field;
  bool heat;

  Needs(const FormulaProgram& program, const Layout& layout)
      : position(program.uses(0, 2)),
        heat(layout.isothermal == 0 &&
             (program.uses(symbol::pressure, symbol::pressure) ||
              program.gives(FormulaSource::mass) ||
              program.uses(symbol::internal_energy, symbol::internal_energy))) {
    velocity = heat || program.uses(symbol::velocity, symbol::velocity + 2);
    for (int n = 0; n < FormulaSource::heating; ++n) {
      velocity = velocity || program.gives(n);
    }
    field = layout.magnetic && (heat || program.uses(symbol::field, symbol::field + 2));
  }
};

template <class Real>
struct AddFormulaSource {
  FormulaProgram program;
  Needs needs;
  Thermodynamics gas;
  Metric metric;
  BasicFields<Real> in;
  BasicFields<Real> out;
  Moment now;
  double span;

  LODESTONE_INLINE Flow<Pack> flow_at(const Site& site) const {
    StoredCell<Pack> cell{site(in, state::density), {}, {}, {}, {}};
    if (needs.velocity) {
      cell.momentum = site.vector(in, state::momentum);
    }
    if (needs.heat) {
      cell.energy = site(in, state::energy);
    }
    if (needs.field) {
      cell.lower_faces = site.vector(in, state::face_field);
      each_axis([&](auto axis) {
        cell.upper_faces[axis] = site(in, state::face_field + axis, in.stride(axis));
      });
    }
    Flow<Pack> flow = flow_of(cell, true);
    if (!needs.heat) {  // exact for an isothermal gas, and for any other only positive
      flow.internal_energy = (gas.layout.isothermal > 0 ? gas.layout.isothermal : 1) * flow.density;
    }
    return flow;
  }

  LODESTONE_INLINE Pack value_of(int variable, const Site& site, const Flow<Pack>& flow,
                                 const Triple<Pack>& position) const {
    if (variable < symbol::density) {
      return position_or_time(variable, position, now.time);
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
    const auto sound = flow.physical() & (flow.internal_energy + flow.density < infinity);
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

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Flow<Pack> flow = flow_at(site);
    const Triple<Pack> position =
        needs.position ? metric.position<Pack>(site.at()) : Triple<Pack>{};
    const FormulaPacks results(
        program, [&](int variable) { return value_of(variable, site, flow, position); });
    GasValues<Pack> values{};
    LODESTONE_UNROLL
    for (int n = 0; n < gas_fields; ++n) {
      if (program.gives(n)) {
        values[n] = checked(n, results[n], site, flow);
      }
    }
    const GasValues<Pack> rates =
        FormulaSource::gas_rates(values, flow.velocity, flow.internal_energy * flow.volume);
    add_rates(site, flow, rates);
  }

  /// Most sources change few fields. All loads come first, so that a GPU waits only once.
  LODESTONE_INLINE void add_rates(const Site& site, const Flow<Pack>& flow,
                                  const GasValues<Pack>& rates) const {
    GasValues<Pack> before{};
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      before[field] = simd::any(rates[field] != 0) ? site(out, field) : Pack{};
    }
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      if (simd::any(rates[field] != 0)) {
        site.set(out, field, before[field] + span * rates[field]);
      }
    }
    for (int field = gas.layout.first_scalar();
         field < out.count() && program.gives(FormulaSource::mass); ++field) {
      site.add(out, field, span * rates[state::density] * site(in, field) * flow.volume);
    }
  }
};

template <class Real>
double highest_source_rate(const Workspace& work, DeviceRef<Source> module,
                           const BasicFields<Real>& u, double time, Values each_cell) {
  const GasLaw gas_law = work.settings.gas_law();
  const Metric metric = work.geometry.metric;
  const Moment now = work.sums.at(time);
  const double cfl = work.settings.cfl;
  return max_over(
      time_step_label, work.geometry.lattice.places(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        if (!flow.physical() || !(flow.internal_energy + flow.density < HUGE_VAL)) {
          return 0.0;
        }
        const double per_length =
            simd::max(metric.per_length(0, at),
                      simd::max(metric.per_length(1, at), metric.per_length(2, at)));
        const double rate = static_cast<const FormulaSource&>(*module).step_rate(
            gas_law.cell(flow, u, at, metric.position(at), now), per_length, cfl);
        if (each_cell) {
          each_cell[0][u.offset(at)] = simd::max(each_cell[0][u.offset(at)], rate);
        }
        return rate;
      });
}

void clear(const simd::Lattice& lattice, Values values) {
  for_each_site(
      time_step_label, lattice, lattice.places(),
      KOKKOS_LAMBDA(const Site& site) { site.set(values, 0, Pack{}); });
}

template <class Real>
class FormulaSources final : public Term<Real> {
 public:
  explicit FormulaSources(Workspace& work) : work_(&work) {}

  static bool is_chosen(const Settings& settings) {
    return std::ranges::any_of(settings.sources, as_formula);
  }
  static double bytes(const Settings& /*settings*/, const Block& /*block*/) { return 0; }

  const char* name() const override { return "a source's formula"; }

  void prepare(const BasicFields<Real>& u, double time, Tallies& tallies) override {
    Scalars& amounts = tallies.amounts;
    if (!amounts.contains(next_check_tally) || time >= amounts.at(next_check_tally)) {
      const double rate =
          work_->domain.communicator().reduce(highest_rate(u, time, {}), Reduction::max);
      amounts[rate_tally] = rate;
      amounts[next_check_tally] = time + std::min(share_of_limit_between_checks / rate,
                                                  steps_between_checks * amounts[last_step_tally]);
    }
    rate_ = amounts.at(rate_tally);
  }

  void add(const Stage<Real>& stage, Tallies& tallies) override {
    tallies.amounts[last_step_tally] = stage.dt;
    const simd::Lattice& lattice = work_->geometry.lattice;
    for (const DevicePtr<Source>& source : work_->settings.sources) {
      if (const FormulaSource* formulas = as_formula(source)) {
        const FormulaProgram& program = formulas->gas_program();
        for_each_site("lodestone::mhd::formula_source", lattice, lattice.places(),
                      AddFormulaSource<Real>{program, Needs(program, work_->gas.layout), work_->gas,
                                             work_->geometry.metric, stage.in, stage.out,
                                             work_->sums.at(stage.time), stage.span()});
      }
    }
  }

  double step_rate(const BasicFields<Real>& u, double time, Values each_cell) const override {
    if (!each_cell) {
      return rate_;
    }
    clear(work_->geometry.lattice, each_cell);
    return highest_rate(u, time, each_cell);
  }

 private:
  double highest_rate(const BasicFields<Real>& u, double time, Values each_cell) const {
    double highest = 0;
    for (const DevicePtr<Source>& source : work_->settings.sources) {
      if (as_formula(source) != nullptr) {
        highest =
            std::max(highest, highest_source_rate(*work_, source.device(), u, time, each_cell));
      }
    }
    return highest;
  }

  const Workspace* work_;
  double rate_ = 0;
};

}  // namespace

TermKind formula_sources_term() { return TermKind::of<FormulaSources>(); }

}  // namespace lodestone::mhd::detail
