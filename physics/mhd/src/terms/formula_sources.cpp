// The mass, force and heating of the sources that are formulas, and their limit on the step.

#include "formulas/source_inputs.hpp"
#include "formulas/source_limit.hpp"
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

/// The cells that a thread takes, which lie `apart` from each other.
template <class Real, std::size_t Count>
struct AddFormulaSource {
  FormulaInputs<Real> inputs;
  BasicFields<Real> out;
  Range cells;
  Index apart;
  double span;

  /// A site beyond the cells reads those of `first`, and has no lanes.
  LODESTONE_INLINE Site site_of(const Site& first, std::size_t set) const {
    if (set == 0) {
      return first;
    }
    const Index at = first.at() + static_cast<int>(set) * apart;
    const bool inside = at.y < cells.end.y && at.z < cells.end.z;
    return {simd::Lanes(inside ? at : first.at(), at.x, inside ? cells.end.x : at.x),
            inside ? out.offset(at) : first.offset()};
  }

  LODESTONE_INLINE void operator()(const Site& first) const {
    std::array<Flow<Pack>, Count> flows;
    LODESTONE_UNROLL
    for (std::size_t set = 0; set < Count; ++set) {
      flows[set] = inputs.flow_at(site_of(first, set));
    }
    const FormulaValues<Pack, true, Count> results(inputs.program, [&](int variable) {
      std::array<Pack, Count> values;
      LODESTONE_UNROLL
      for (std::size_t set = 0; set < Count; ++set) {
        values[set] = inputs.value_of(variable, site_of(first, set), flows[set]);
      }
      return values;
    });
    LODESTONE_UNROLL
    for (std::size_t set = 0; set < Count; ++set) {
      if (const Site site = site_of(first, set); site.lanes()) {
        const Flow<Pack>& flow = flows[set];
        add_rates(site, flow,
                  FormulaSource::gas_rates(inputs.checked(results, set, site, flow), flow.velocity,
                                           flow.internal_energy * flow.volume));
      }
    }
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
    for (int field = inputs.gas.layout.first_scalar();
         field < out.count() && inputs.program.gives(FormulaSource::mass); ++field) {
      site.add(out, field, span * rates[state::density] * site(inputs.in, field) * flow.volume);
    }
  }
};

template <std::size_t Count, int Blocks, class Real>
void add_formula_source(const FormulaInputs<Real>& inputs, const simd::Lattice& lattice,
                        const Stage<Real>& stage) {
  const Range cells = lattice.places();
  const int axis = cells.extent().y > 1 ? 1 : 2;
  const int share = (cells.extent()[axis] + int{Count} - 1) / int{Count};
  simd::for_each_site<double, Kokkos::LaunchBounds<128, Blocks>>(
      "lodestone::mhd::formula_source", lattice, cells.with(axis, 0, share),
      AddFormulaSource<Real, Count>{inputs, stage.out, cells, along(axis, share), stage.span()});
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
        const auto inputs =
            formula_inputs(*work_, formulas->gas_program(), stage.in, stage.time, false);
        static const int V = getenv("V") ? atoi(getenv("V")) : 1;
        if constexpr (on_gpu && sizeof(Real) == 8) {
          if (V == 5) { add_formula_source<1, 8>(inputs, lattice, stage); continue; }
          if (V == 6) { add_formula_source<3, 4>(inputs, lattice, stage); continue; }
          if (V == 2) {
            add_formula_source<2, 0>(inputs, lattice, stage);
            continue;
          }
          if (V == 3) {
            add_formula_source<2, 6>(inputs, lattice, stage);
            continue;
          }
          if (V == 4) {
            add_formula_source<4, 4>(inputs, lattice, stage);
            continue;
          }
        }
        add_formula_source<1, 0>(inputs, lattice, stage);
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
        highest = std::max(highest, highest_source_rate(*work_, source, u, time, each_cell));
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
