// The mass, force and heating of the sources that are formulas, and their limit on the step.

#include "formulas/source_inputs.hpp"
#include "formulas/source_limit.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

const FormulaSource* as_formula(const DevicePtr<Source>& source) {
  return dynamic_cast<const FormulaSource*>(&source.host());
}

template <class Real>
struct AddFormulaSource {
  FormulaInputs<Real> inputs;
  BasicFields<Real> out;
  double span;

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Flow<Pack> flow = inputs.flow_at(site);
    const FormulaPacks results(inputs.program,
                               [&](int variable) { return inputs.value_of(variable, site, flow); });
    GasValues<Pack> values{};
    LODESTONE_UNROLL
    for (int n = 0; n < gas_fields; ++n) {
      if (inputs.program.gives(n)) {
        values[n] = inputs.checked(n, results[n], site, flow);
      }
    }
    add_rates(site, flow,
              FormulaSource::gas_rates(values, flow.velocity, flow.internal_energy * flow.volume));
  }

  /// Most sources change few fields. All loads come first, so that a GPU waits only once.
  LODESTONE_INLINE void add_rates(const Site& site, const Flow<Pack>& flow,
                                  const GasValues<Pack>& rates) const {
    const auto changes = [&](int field) {
      return field < inputs.gas.layout.gas_count() && simd::any(rates[field] != 0);
    };
    GasValues<Pack> before{};
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      before[field] = changes(field) ? site(out, field) : Pack{};
    }
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      if (changes(field)) {
        site.set(out, field, before[field] + span * rates[field]);
      }
    }
    for (int field = inputs.gas.layout.first_scalar();
         field < out.count() && inputs.program.gives(FormulaSource::mass); ++field) {
      site.add(out, field, span * rates[state::density] * site(inputs.in, field) * flow.volume);
    }
  }
};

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

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    const simd::Lattice& lattice = work_->geometry.lattice;
    for (const DevicePtr<Source>& source : work_->settings.sources) {
      if (const FormulaSource* formulas = as_formula(source)) {
        const auto inputs =
            formula_inputs(*work_, formulas->gas_program(), stage.in, stage.time, false);
        for_each_site("lodestone::mhd::formula_source", lattice, lattice.places(),
                      AddFormulaSource<Real>{inputs, stage.out, stage.span()});
      }
    }
  }

  double step_rate(const BasicFields<Real>& u, double time, Values each_cell) const override {
    if (each_cell) {
      clear(work_->geometry.lattice, each_cell);
    }
    double highest = 0;
    for (const DevicePtr<Source>& source : work_->settings.sources) {
      if (as_formula(source) != nullptr) {
        highest = std::max(highest, highest_source_rate(*work_, source, u, time, each_cell));
      }
    }
    return highest;
  }

 private:
  const Workspace* work_;
};

}  // namespace

TermKind formula_sources_term() { return TermKind::of<FormulaSources>(); }

}  // namespace lodestone::mhd::detail
