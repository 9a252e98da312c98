// The source modules that `mhd.sources` lists. Thin cooling steps apart, and the gas's share of a
// formula has a kernel of its own.

#include "formulas/source.hpp"
#include "scheme/time_step.hpp"
#include "terms/source_list.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

bool acts_in_stages(const Source& source) {
  return dynamic_cast<const ThinCooling*>(&source) == nullptr &&
         dynamic_cast<const FormulaSource*>(&source) == nullptr;
}

bool changes_scalars(const Source& source) { return source.parts().scalars; }

bool limits_step(const Source& source) {
  const auto* cooling = dynamic_cast<const ThinCooling*>(&source);
  return cooling != nullptr ? cooling->limits_step() : source.parts().step_limit;
}

/// Some sources, and the state that they are asked about.
template <class Real>
struct SourceCalls {
  SourceList modules;
  Thermodynamics gas;
  Metric metric;
  BasicFields<Real> u;
  Moment now;

  /// Calls `visit(source, cell, lane)`.
  template <class Visit>
  LODESTONE_INLINE void each(const simd::BasicSite<Real>& site, const Visit& visit) const {
    visit_cells(
        site, gas, gas.flow(site, u), u, now, [&](Index at) { return metric.position(at); },
        [&](const Cell& cell, int lane) {
          for (std::size_t n = 0; n < modules.size(); ++n) {
            visit(*modules(n), cell, lane);
          }
        });
  }
};

template <class Real>
struct AddSources {
  using Number = simd::PackOf<Real>;

  SourceCalls<Real> calls;
  Stage<Real> stage;

  LODESTONE_INLINE void operator()(const simd::BasicSite<Real>& site) const {
    GasValues<std::array<Real, simd::width_of<Real>>> rates{};
    calls.each(site, [&](const Source& source, const Cell& cell, int lane) {
      const Conserved rate = source.rate(cell);
      rates[state::density][lane] += static_cast<Real>(rate.density);
      rates[state::energy][lane] += static_cast<Real>(rate.energy);
      each_axis([&](auto axis) {
        rates[state::momentum + axis][lane] += static_cast<Real>(rate.momentum[axis]);
      });
    });
    const Number span = simd::splat<Number>(stage.span());
    // Most sources change few fields, and the others need not pass through memory.
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      if (const Number rate = simd::load_pack(rates[field].data());
          stage.stores(field) && simd::any(rate != 0)) {
        site.add(stage.out, field, span * rate);
      }
    }
    // Gas that comes or goes has the cell's own make-up.
    const Number mass = span * simd::load_pack(rates[state::density].data());
    for (int field = calls.gas.layout.first_scalar(); field < stage.out.count(); ++field) {
      site.add(stage.out, field,
               mass * site(stage.in, field) * simd::reciprocal(site(stage.in, state::density)));
    }
  }
};

template <class Real>
struct AddScalarSources {
  SourceCalls<Real> calls;
  Stage<Real> stage;

  LODESTONE_INLINE void operator()(const simd::BasicSite<Real>& site) const {
    const Layout& layout = calls.gas.layout;
    calls.each(site, [&](const Source& source, const Cell& cell, int lane) {
      for (int index = 0; index < layout.scalars; ++index) {
        stage.out.data(layout.first_scalar() + index)[site.offset() + lane] +=
            static_cast<Real>(stage.span() * cell.gas.density * source.scalar_rate(cell, index));
      }
    });
  }
};

template <class Real>
struct SourceRate {
  SourceCalls<Real> calls;

  LODESTONE_INLINE simd::PackOf<Real> operator()(const simd::BasicSite<Real>& site) const {
    std::array<Real, simd::width_of<Real>> rates{};
    calls.each(site, [&](const Source& source, const Cell& cell, int lane) {
      const double dt = source.max_time_step(cell);
      rates[lane] = simd::max(static_cast<Real>(dt > 0 ? 1 / dt : +infinity), rates[lane]);
    });
    return simd::load_pack(rates.data());
  }
};

template <class Real>
class Sources final : public Term<Real> {
 public:
  explicit Sources(Workspace& work)
      : work_(&work),
        staged_(list_on_device(work.settings.sources, acts_in_stages)),
        reacting_(list_on_device(work.settings.sources, changes_scalars)),
        limiting_(list_on_device(work.settings.sources, limits_step)) {}

  static bool is_chosen(const Settings& settings) { return !settings.sources.empty(); }
  static double bytes(const Settings& /*settings*/, const Block& /*block*/) { return 0; }

  const char* name() const override { return "a source term"; }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    const simd::Lattice& lattice = work_->geometry.lattice;
    if (staged_.size() > 0) {
      simd::for_each_site<Real>("lodestone::mhd::sources", lattice, lattice.places(),
                                AddSources<Real>{calls(staged_, stage.in, stage.time), stage});
    }
    if (reacting_.size() > 0) {
      simd::for_each_site<Real>(
          "lodestone::mhd::scalar_sources", lattice, lattice.places(),
          AddScalarSources<Real>{calls(reacting_, stage.in, stage.time), stage});
    }
  }

  double step_rate(const BasicFields<Real>& u, double time, Values each_cell) const override {
    return limiting_.size() == 0 ? 0
                                 : highest_rate<Real>(work_->geometry.lattice, each_cell,
                                                      SourceRate<Real>{calls(limiting_, u, time)});
  }

 private:
  SourceCalls<Real> calls(const SourceList& modules, const BasicFields<Real>& u,
                          double time) const {
    return {modules, work_->gas, work_->geometry.metric, u, work_->sums.at(time)};
  }

  const Workspace* work_;
  SourceList staged_;
  SourceList reacting_;
  SourceList limiting_;
};

}  // namespace

TermKind sources_term() { return TermKind::of<Sources>(); }

}  // namespace lodestone::mhd::detail
