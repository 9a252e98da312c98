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

constexpr int kinds = transport_names.size();

/// Some kinds of transport, and where their coefficients go. The others have empty arrays.
struct Laws {
  std::array<DeviceRef<Diffusivity>, kinds> modules;
  std::array<Values, kinds> coefficients;

  /// Those of `arrays` that are steady, or those that are not.
  Laws(const DiffusionSettings& settings, const DiffusionArrays& arrays, bool steady) {
    for (int kind = 0; kind < kinds; ++kind) {
      const DevicePtr<Diffusivity>& law = settings.laws.at(kind);
      if (law && law.host().is_steady() == steady) {
        modules.at(kind) = law.device();
        coefficients.at(kind) = arrays.coefficients().at(kind);
      }
    }
  }

  bool any() const {
    return std::ranges::any_of(coefficients,
                               [](Values values) { return static_cast<bool>(values); });
  }
};

/// Steady laws are shown gas at rest, of unit density.
void tabulate_steady(const Workspace& work, const AxisTable& centres, const Laws& laws) {
  const simd::Lattice lattice = work.geometry.lattice;
  const Layout layout = work.settings.layout;
  for_each(
      "lodestone::mhd::diffusivity", lattice.places(Place::cell, {1, 1, 1}),
      KOKKOS_LAMBDA(Index at) {
        const double pressure =
            layout.has_energy() ? 1 : isothermal_square(layout, lattice.offset(at));
        const Cell cell{centres(at), 0, {1, pressure}, pressure};
        for (int kind = 0; kind < kinds; ++kind) {
          if (laws.coefficients[kind]) {
            laws.coefficients[kind][0][lattice.offset(at)] = laws.modules[kind]->value(cell);
          }
        }
      });
}

/// One pass over the state fills the arrays in the cells. Calls to modules take registers, so a
/// kernel has them only if it `Asks`.
template <class Real, bool Asks>
struct PrepareCells {
  Thermodynamics gas;
  BasicFields<Real> u;
  AxisTable centres;
  Moment now;
  Values temperature;
  Values velocity;
  Laws laws;

  LODESTONE_INLINE void set_velocity(const Site& site, const Triple<Pack>& v) const {
    each_axis([&](auto axis) { site.set(velocity, axis, v[axis]); });
  }

  LODESTONE_INLINE void ask(const Site& site, const Flow<Pack>& flow) const {
    std::array<std::array<double, simd::width>, kinds> values{};
    visit_cells(site, gas, flow, u, now, centres, [&](const Cell& cell, int lane) {
      each_from<0, kinds>([&](int kind) {
        if (laws.coefficients[kind]) {
          values[kind][lane] = laws.modules[kind]->value(cell);
        }
      });
    });
    each_from<0, kinds>([&](int kind) {
      if (laws.coefficients[kind]) {
        site.set(laws.coefficients[kind], 0, simd::load(values[kind].data()));
      }
    });
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    if (!Asks && !temperature) {  // the velocity alone needs neither the energy nor the field
      set_velocity(site,
                   simd::reciprocal(site(u, state::density)) * site.vector(u, state::momentum));
      return;
    }
    const Flow<Pack> flow = gas.flow(site, u);
    if (temperature) {
      site.set(temperature, 0, gas.pressure(site, flow) * flow.volume);
    }
    if (velocity) {
      set_velocity(site, flow.velocity);
    }
    if constexpr (Asks) {
      ask(site, flow);
    }
  }
};

/// `Viscous` promises that viscosity is the only kind.
template <class Real, bool Viscous>
struct DiffusionRate {
  CheckedWaveRate<Real> waves;
  double wave_weight;  ///< 0 leaves the waves out
  DiffusionArrays arrays;
  double hall_weight;

  /// Half of Gershgorin's bound on the rate of any mode, for the values `coefficient(shift)`.
  template <class Coefficient>
  LODESTONE_INLINE Pack bound_of(const Site& site, const Coefficient& coefficient) const {
    const MeshGeometry& geometry = waves.waves.geometry;
    const Bending<Pack> bend = geometry.metric.bending<Pack>(site.at());
    const Pack own = coefficient(0);
    Pack sum =
        simd::abs(own) * square_norm(Triple<Pack>{bend.y_along_x, bend.z_along_x, bend.z_along_y});
    each_axis([&](auto axis) {
      const std::int64_t step = geometry.lattice.step(axis);
      const Pack per_length = geometry.per_length<Pack>(axis, site.at());
      sum +=
          per_length * per_length * simd::abs(own + 0.5 * (coefficient(-step) + coefficient(step)));
    });
    return sum;
  }

  LODESTONE_INLINE Pack bound(const Site& site, Values values) const {
    return Viscous || !values
               ? Pack{}
               : bound_of(site, [&](std::int64_t shift) { return site(values, 0, shift); });
  }

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const auto viscosity = [&](std::int64_t shift) {
      return site(arrays.viscosity, 0, shift) * site(waves.u, state::density, shift);
    };
    const Pack volume = simd::reciprocal(site(waves.u, state::density));
    const Pack momentum =
        Viscous || arrays.viscosity ? 4.0 / 3 * volume * bound_of(site, viscosity) : Pack{};
    const Pack heat = (waves.waves.gas.gamma - 1) * volume *
                      (bound(site, arrays.conduction) + bound(site, arrays.aligned_conduction));
    const Pack field = bound(site, arrays.ohmic) + bound(site, arrays.ambipolar) +
                       hall_weight * bound(site, arrays.hall);
    Pack rate = simd::max(simd::max(momentum, heat), field) * (1 / stability_share);
    if (wave_weight > 0) {
      rate += wave_weight * waves(site);
    }
    return (momentum + heat + field) * 0 == 0 ? rate : simd::splat<Pack>(infinity);
  }
};

/// The kinds of diffusion that the Runge-Kutta stages take.
template <class Real>
class ExplicitDiffusion final : public Term<Real> {
 public:
  explicit ExplicitDiffusion(Workspace& work) : work_(&work), diffusion_(work, false) {
    work.arrays.added_emfs = diffusion_.arrays().emfs;
    work.plane_terms.viscosity = diffusion_.arrays().viscosity;
    work.plane_terms.free_walls = reflecting_walls(work.domain);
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
    diffusion_.prepare(u, time, !has_plane_sweep(work_->settings));
  }
  void before_sweep(const Stage<Real>& stage) override { diffusion_.find_emfs(stage.in); }
  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    const bool is_swept = work_->sweeps_plane_terms(stage);
    if (!is_swept && has_plane_sweep(work_->settings)) {
      diffusion_.prepare(stage.in, stage.time);
    }
    diffusion_.add_fluxes(stage, !is_swept);
  }
  /// This works in 64 bits, and could overlook a cell that is not physical in 32.
  bool rate_includes_waves() const override { return !simd::is_narrow<Real>; }
  double step_rate(const BasicFields<Real>& u, double /*time*/, Values each_cell) const override {
    // Waves and diffusion share a stage, so their rates add. A fault report wants them apart.
    const bool with_waves = !each_cell;
    return diffusion_.step_rate(u, with_waves, each_cell);
  }

 private:
  const Workspace* work_;
  DiffusionOperator diffusion_;
};

}  // namespace

DiffusionOperator::DiffusionOperator(Workspace& work, bool super_stepped)
    : work_(&work), centres_(centre_table(work.domain)), current_factors_(work.domain) {
  const DiffusionSettings& settings = work.settings.diffusion;
  lay_out(settings, super_stepped,
          work.allocate("lodestone::mhd::diffusion", field_count(settings, super_stepped)),
          arrays_);
  if (const Laws steady(settings, arrays_, true); steady.any()) {
    tabulate_steady(work, centres_, steady);
  }
}

int DiffusionOperator::field_count(const DiffusionSettings& settings, bool super_stepped) {
  DiffusionArrays unused;
  return lay_out(settings, super_stepped, {}, unused);
}

template <class Real>
void DiffusionOperator::prepare(const BasicFields<Real>& u, double time, bool with_velocity) const {
  const Laws laws(work_->settings.diffusion, arrays_, false);
  const Values velocity = with_velocity ? arrays_.velocity : Values();
  const simd::Lattice& lattice = work_->geometry.lattice;
  const auto launch = [&lattice](const auto& kernel) {
    for_each_site("lodestone::mhd::diffusivity", lattice, lattice.places(Place::cell, {1, 1, 1}),
                  kernel);
  };
  const Moment now = work_->sums.at(time);
  if (laws.any()) {
    launch(PrepareCells<Real, true>{work_->gas, u, centres_, now, arrays_.temperature, velocity,
                                    laws});
  } else if (velocity || arrays_.temperature) {
    launch(PrepareCells<Real, false>{work_->gas, u, centres_, now, arrays_.temperature, velocity,
                                     laws});
  }
}

template <class Real>
double DiffusionOperator::step_rate(const BasicFields<Real>& u, bool waves,
                                    Values each_cell) const {
  const CheckedWaveRate<Real> wave_rate(*work_, u, work_->alarm.data());
  const auto highest = [&](auto viscous) {
    return highest_rate<double, ManyThreads>(
        work_->geometry.lattice, each_cell,
        DiffusionRate<Real, decltype(viscous)::value>{
            wave_rate, waves ? 1 / work_->settings.cfl : 0, arrays_, hall_stiffness});
  };
  return arrays_.temperature || arrays_.emfs ? highest(std::false_type{})
                                             : highest(std::true_type{});
}

template void DiffusionOperator::prepare(const Fields&, double, bool) const;
template double DiffusionOperator::step_rate(const Fields&, bool, Values) const;

TermKind diffusion_term() { return TermKind::of<ExplicitDiffusion>(); }

}  // namespace lodestone::mhd::detail
