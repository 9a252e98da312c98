// Relaxation towards the problem's start, which is solved exactly at the end of each step.

#include "start.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Positions in the fields that the term keeps. The first five are those of the state, but hold the
/// goals: the density, the velocity and the internal energy per mass.
namespace kept {
constexpr int flow_rate = gas_fields;
constexpr int heat_rate = gas_fields + 1;
constexpr int count = gas_fields + 2;
}  // namespace kept

void ask_modules(const Workspace& work, const Fields& start, const Fields& out) {
  const Metric metric = work.geometry.metric;
  const GasLaw gas_law = work.settings.gas_law();
  const DeviceRef<Relaxation>* modules = work.settings.relaxations.device();
  const int count = work.settings.relaxations.size();
  for_each(
      "lodestone::mhd::relaxation_rates", work.domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        double shares = 0;
        for (int n = 0; n < count; ++n) {
          const Relaxation::Rates rates = modules[n]->rates(metric.position(at));
          out(kept::flow_rate, at) += rates.flow;
          out(kept::heat_rate, at) += gas_law.layout.isothermal > 0 ? 0 : rates.temperature;
          shares += rates.temperature * rates.goal_share;
        }
        for (int field = 0; field < state::energy; ++field) {
          out(field, at) = start(field, at);
        }
        if (const double density = start(state::density, at); out(kept::heat_rate, at) > 0) {
          out(state::energy, at) = shares / out(kept::heat_rate, at) *
                                   gas_law.internal_energy(density, start(state::energy, at)) /
                                   density;
        }
      });
}

template <class Real>
struct Relax {
  Layout layout;
  BasicFields<Real> u;
  Values goals;
  double dt;

  /// The share of the way to the goal that a step covers.
  LODESTONE_INLINE Pack share_of(Pack rate) const {
    return simd::any(rate > 0) ? 1 - simd::exp(simd::max(-dt * rate, simd::splat<Pack>(-700)))
                               : Pack{};
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Pack flow_rate = site(goals, kept::flow_rate);
    const Pack heat_rate = layout.isothermal > 0 ? Pack{} : site(goals, kept::heat_rate);
    if (!simd::any(flow_rate + heat_rate > 0)) {
      return;
    }
    const Flow<Pack> flow = flow_at<Pack>(u, site.offset(), layout);
    const auto set = [&, acts = flow.physical()](int field, Pack rate, Pack value) {
      site.set(u, field, (acts & (rate > 0)) ? value : site(u, field));
    };
    const Pack share = share_of(flow_rate);
    const Pack density = simd::lerp(flow.density, site(goals, state::density), share);
    const Triple<Pack> velocity =
        flow.velocity + share * (site.vector(goals, state::momentum) - flow.velocity);
    if (layout.has_energy()) {
      // Gas that cools towards 0 keeps a heat that stands clear of the round-off of its energy.
      const Pack other = 0.5 * (density * square_norm(velocity) + square_norm(flow.field));
      const Pack heat = density * simd::lerp(flow.internal_energy * flow.volume,
                                             site(goals, state::energy), share_of(heat_rate));
      set(state::energy, flow_rate + heat_rate,
          other + simd::max(heat, (simd::is_narrow<Real> ? 1e-5 : 1e-10) *
                                      (other + flow.internal_energy)));
    }
    if (simd::any(flow_rate > 0)) {
      for (int field = layout.first_scalar(); field < layout.count(); ++field) {
        set(field, flow_rate, site(u, field) * (density * flow.volume));
      }
      set(state::density, flow_rate, density);
      each_axis(
          [&](auto axis) { set(state::momentum + axis, flow_rate, density * velocity[axis]); });
    }
  }
};

template <class Real>
class Relaxations final : public Term<Real> {
 public:
  explicit Relaxations(Workspace& work)
      : work_(&work), goals_(work.domain.make_fields("lodestone::mhd::relaxation", kept::count)) {
    const Fields start =
        work.domain.make_fields("lodestone::mhd::initial", work.settings.layout.count());
    sample_problem(work.settings, work.domain, start);
    ask_modules(work, start, goals_);
    Kokkos::fence();
  }

  static bool is_chosen(const Settings& settings) { return !settings.relaxations.empty(); }
  static double bytes(const Settings& settings, const Block& block) {
    return bytes_of_fields(kept::count + settings.layout.count(), block);
  }

  void end_step(const BasicFields<Real>& u, double /*time*/, double dt) override {
    const simd::Lattice& lattice = work_->geometry.lattice;
    for_each_site("lodestone::mhd::relaxation", lattice, lattice.places(),
                  Relax<Real>{work_->settings.layout, u, goals_, dt});
  }

 private:
  const Workspace* work_;
  Fields goals_;
};

}  // namespace

TermKind relaxation_term() { return TermKind::of<Relaxations>(); }

}  // namespace lodestone::mhd::detail
