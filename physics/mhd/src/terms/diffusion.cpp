#include "terms/diffusion.hpp"

#include <numbers>

#include "scheme/time_step.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The share of the stability limits that a step takes.
constexpr double stability_share = 0.8;

/// Whistlers turn at a rate that RK3 takes up to √3 of, and their damping adds a part at right
/// angles.
const double hall_stiffness = 2 / std::numbers::sqrt3 * std::hypot(1, whistler_damping);

/// Hands out the arrays from `storage`, which may be empty, and returns how many fields they take.
int lay_out(const DiffusionSettings& settings, bool super_stepped, Values storage,
            DiffusionArrays& arrays) {
  const auto has = [&](Transport kind) {
    return settings.has(kind) && super_stepped == (settings.super_steps && kind != Transport::hall);
  };
  int next = 0;
  const auto take = [&](bool wanted, int count = 1) {
    next += wanted ? count : 0;
    return wanted && storage ? storage.from(next - count) : Values();
  };
  const bool resistive = has(Transport::ohmic) || has(Transport::ambipolar) || has(Transport::hall);
  arrays = {take(has(Transport::viscosity)),
            take(has(Transport::ohmic)),
            take(has(Transport::ambipolar)),
            take(has(Transport::hall)),
            take(has(Transport::conduction)),
            take(has(Transport::aligned_conduction)),
            take(has(Transport::conduction) || has(Transport::aligned_conduction)),
            take(has(Transport::viscosity), 3),
            take(resistive, 3),
            take(resistive, 3)};
  return next;
}

/// One pass over the state fills all arrays in the cells.
template <class Real>
struct AskModules {
  static constexpr int kinds = transport_names.size();

  Thermodynamics gas;
  BasicFields<Real> u;
  AxisTable centres;
  Moment now;
  DiffusionArrays arrays;
  std::array<DeviceRef<Diffusivity>, kinds> laws;

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Flow<Pack> flow = gas.flow(site, u);
    if (arrays.temperature) {
      site.set(arrays.temperature, 0, gas.pressure(site, flow) * flow.volume);
    }
    if (arrays.velocity) {
      each_axis([&](auto axis) { site.set(arrays.velocity, axis, flow.velocity[axis]); });
    }
    const std::array<Values, kinds> coefficients{arrays.viscosity,  arrays.ohmic,
                                                 arrays.ambipolar,  arrays.hall,
                                                 arrays.conduction, arrays.aligned_conduction};
    std::array<std::array<double, simd::width>, kinds> values{};
    visit_cells(site, gas, flow, u, now, centres, [&](const Cell& cell, int lane) {
      LODESTONE_UNROLL
      for (int kind = 0; kind < kinds; ++kind) {
        if (coefficients[kind]) {
          values[kind][lane] = laws[kind]->value(cell) * (kind == 0 ? cell.gas.density : 1);
        }
      }
    });
    LODESTONE_UNROLL
    for (int kind = 0; kind < kinds; ++kind) {
      if (coefficients[kind]) {
        site.set(coefficients[kind], 0, simd::load(values[kind].data()));
      }
    }
  }
};

template <class Real>
struct DiffusionRate {
  WaveRate waves;
  double wave_weight;  ///< 0 leaves the waves out
  BasicFields<Real> u;
  DiffusionArrays arrays;
  double hall_weight;

  /// Half of Gershgorin's bound on the rate of any mode.
  LODESTONE_INLINE Pack bound(const Site& site, Values coefficient) const {
    if (!coefficient) {
      return Pack{};
    }
    const MeshGeometry& geometry = waves.geometry;
    const Bending<Pack> bend = geometry.metric.bending<Pack>(site.at());
    const Pack own = site(coefficient, 0);
    Pack sum =
        simd::abs(own) * square_norm(Triple<Pack>{bend.y_along_x, bend.z_along_x, bend.z_along_y});
    each_axis([&](auto axis) {
      const std::int64_t step = geometry.lattice.step(axis);
      const Pack per_length = geometry.per_length<Pack>(axis, site.at());
      sum += per_length * per_length *
             simd::abs(own + 0.5 * (site(coefficient, 0, -step) + site(coefficient, 0, step)));
    });
    return sum;
  }

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const Pack volume = simd::reciprocal(site(u, state::density));
    const Pack momentum = 4.0 / 3 * volume * bound(site, arrays.viscosity);
    const Pack heat = (waves.gas.gamma - 1) * volume *
                      (bound(site, arrays.conduction) + bound(site, arrays.aligned_conduction));
    const Pack field = bound(site, arrays.ohmic) + bound(site, arrays.ambipolar) +
                       hall_weight * bound(site, arrays.hall);
    Pack rate = simd::max(simd::max(momentum, heat), field) * (1 / stability_share);
    if (wave_weight > 0) {
      const Pack crossing = waves(site, u);  // the stepper's own test finds an unsound cell
      rate += crossing < infinity ? wave_weight * crossing : Pack{};
    }
    return (momentum + heat + field) * 0 == 0 ? rate : simd::splat<Pack>(infinity);
  }
};

/// The kinds of diffusion that the Runge-Kutta stages take.
template <class Real>
class ExplicitDiffusion final : public Term<Real> {
 public:
  explicit ExplicitDiffusion(Workspace& work) : diffusion_(work, false) {
    work.arrays.added_emfs = diffusion_.arrays().emfs;
  }

  static bool is_chosen(const Settings& settings) {
    return DiffusionOperator::field_count(settings.diffusion, false) > 0;
  }
  static double bytes(const Settings& settings, const Block& block) {
    return bytes_of_fields(DiffusionOperator::field_count(settings.diffusion, false), block);
  }

  const char* name() const override { return "diffusion"; }
  bool reads_ghosts_first() const override { return true; }

  void prepare(const BasicFields<Real>& u, double time, Tallies& /*tallies*/) override {
    diffusion_.prepare(u, time);
  }
  void before_sweep(const Stage<Real>& stage) override { diffusion_.find_emfs(stage.in); }
  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    diffusion_.add_fluxes(stage);
  }
  double step_rate(const BasicFields<Real>& u, double /*time*/, Values each_cell) const override {
    // Waves and diffusion share a stage, so their rates add. A fault report wants them apart.
    const bool with_waves = !each_cell;
    return diffusion_.step_rate(u, with_waves, each_cell);
  }

 private:
  DiffusionOperator diffusion_;
};

}  // namespace

DiffusionOperator::DiffusionOperator(Workspace& work, bool super_stepped)
    : work_(&work), centres_(centre_table(work.domain)), current_factors_(work.domain) {
  const DiffusionSettings& settings = work.settings.diffusion;
  lay_out(settings, super_stepped,
          work.allocate("lodestone::mhd::diffusion", field_count(settings, super_stepped)),
          arrays_);
}

int DiffusionOperator::field_count(const DiffusionSettings& settings, bool super_stepped) {
  DiffusionArrays unused;
  return lay_out(settings, super_stepped, {}, unused);
}

template <class Real>
void DiffusionOperator::prepare(const BasicFields<Real>& u, double time) const {
  AskModules<Real> ask{work_->gas, u, centres_, work_->sums.at(time), arrays_, {}};
  std::ranges::transform(work_->settings.diffusion.laws, ask.laws.begin(), [](const auto& law) {
    return law ? law.device() : DeviceRef<Diffusivity>();
  });
  const simd::Lattice& lattice = work_->geometry.lattice;
  for_each_site("lodestone::mhd::diffusivity", lattice, lattice.places(Place::cell, {1, 1, 1}),
                ask);
}

template <class Real>
double DiffusionOperator::step_rate(const BasicFields<Real>& u, bool waves,
                                    Values each_cell) const {
  const Settings& settings = work_->settings;
  return highest_rate(work_->geometry.lattice, each_cell,
                      DiffusionRate<Real>{{work_->geometry, work_->gas, sum_weight(settings)},
                                          waves ? 1 / settings.cfl : 0,
                                          u,
                                          arrays_,
                                          hall_stiffness});
}

template void DiffusionOperator::prepare(const Fields&, double) const;
template double DiffusionOperator::step_rate(const Fields&, bool, Values) const;

TermKind diffusion_term() { return TermKind::of<ExplicitDiffusion>(); }

}  // namespace lodestone::mhd::detail
