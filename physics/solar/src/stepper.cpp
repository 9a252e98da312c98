#include "stepper.hpp"

#include "ambipolar.hpp"
#include "cleaning.hpp"
#include "diffusion.hpp"
#include "stage.hpp"
#include "validity.hpp"

namespace lodestone::solar::detail {

Stepper::Stepper(const Settings& settings, const Domain& domain)
    : settings_(&settings),
      events_("lodestone::solar::events", EventCounts{}.size()),
      work_{.block = domain.block(),
            .gas = settings.gas->device(),
            .limits = settings.limits,
            .sponge = settings.sponge(domain.block()),
            .tally = {events_.data()},
            .thermal = domain.make_fields("lodestone::solar::thermal", thermal::count),
            .held = domain.make_fields("lodestone::solar::held", held::count),
            .drag = Fields("lodestone::solar::drag", 1, {{}, {1, 1, domain.block().cells.z}}),
            .per_limit_squared = 0,
            .coronal_pressure = 1e5 * settings.share_of_solar_gravity(),
            .sealed_bottom = settings.has_driven_wall(),
            .slippery_bottom = settings.driving && settings.driving->has_electric_field()},
      scratch_{domain.make_fields("lodestone::solar::stage", settings.evolved()),
               domain.make_fields("lodestone::solar::stage", settings.evolved())},
      boundaries_(settings, domain),
      damping_(domain.block()),
      losses_(settings.losses) {
  if (settings.driving) {
    driven_field_.emplace(settings, domain);
  }
  if (settings.opacity) {
    radiation_ = std::make_unique<RadiativeHeating>(settings, domain, work_);
  } else {
    Kokkos::deep_copy(work_.held.view(held::optical_depth), 1.0);
  }
}

double Stepper::bytes(const Settings& settings, const Block& block) {
  const int fields = 2 * settings.evolved() + thermal::count + held::count;
  return sizeof(double) * static_cast<double>(fields * block.allocated().size()) +
         (settings.potential_field ? PotentialField::bytes(block) : 0) +
         (settings.driving ? Driver::bytes(block) + DrivenField::bytes(block) : 0) +
         (settings.opacity ? RadiativeHeating::bytes(settings, block) : 0);
}

void Stepper::start(const Domain& domain) {
  if (driven_field_) {
    driven_field_->start(domain, boundaries_.maps_at(0));
  }
}

void Stepper::find_heating(Domain& domain, const Fields& emission_growth) {
  const Fields& u = domain.state();
  if (radiation_) {
    radiation_->update(work_, u, emission_growth);
    const Routine routine("lodestone::solar::boundaries");
    const Fields depth = some_of(work_.held, held::optical_depth, 1);
    fill_ghosts_by(domain, depth, MirrorGhosts{depth, 0});
    if (settings_->gravity > 0) {
      count_misplaced_surface(work_, settings_->gravity);
    }
  }
  if (!settings_->losses.empty()) {
    losses_.apply(work_, u, !radiation_);
  }
}

double Stepper::assess(Domain& domain, double time, const Scalars& scalars) {
  work_.per_limit_squared = std::pow(scalars.at(alfven_limit_name), -2);
  boundaries_.hold(domain, time, scalars);
  boundaries_.fill(domain, some_of(domain.state(), 0, settings_->evolved()), time);
  find_thermal(work_, domain.state(), work_.block.with_ghosts(), true);
  const Fields emission_growth = some_of(scratch_[0], 0, radiation_ ? 1 : 0);
  find_heating(domain, emission_growth);
  const Routine routine("lodestone::solar::time_step");
  extremes_ = find_extremes(*settings_, work_, domain, emission_growth);
  const double longest = signal_reach(*settings_, work_.block) / extremes_.signal_speed;
  const double gained =
      settings_->driving ? boundaries_.speed_gained(domain, time, time + longest) : 0;
  extremes_.signal_speed =
      std::max(extremes_.signal_speed, boundary_signal_speed(*settings_, work_, domain, gained));
  if (settings_->damping) {
    damping_.update(domain, extremes_.density, longest, work_.drag);
  }
  return stable_step(*settings_, work_.block, extremes_);
}

void Stepper::apply_electric_field(const Fields& u, double time, double dt) {
  if (driven_field_ && settings_->driving->has_electric_field()) {
    driven_field_->apply_electric_field(u, boundaries_.maps_at(time), dt);
  }
}

void Stepper::take_stages(Domain& domain, double time, double dt) {
  const Fields start = some_of(domain.state(), 0, settings_->evolved());
  Stage stage{.dt = dt,
              .share = 0.25,
              .gravity = settings_->gravity,
              .conductivity = settings_->conductivity,
              .reach = signal_reach(*settings_, work_.block),
              .stiff = extremes_.stiff};
  if (!settings_->losses.empty()) {
    losses_.follow(work_, start, stage.stiff, dt);
  }
  advance_stage(work_, stage, start, start, scratch_[0], work_.block.interior());
  apply_electric_field(scratch_[0], time, stage.share * dt);
  for (int left = 3; left >= 1; --left) {
    const Fields& u = scratch_.at(left == 2 ? 1 : 0);
    const Fields& out = left == 1 ? start : scratch_.at(left == 2 ? 0 : 1);
    const double now = time + stage.share * dt;
    stage.share = 1.0 / left;
    boundaries_.fill(domain, u, now, [&](const Range& part) {
      find_thermal(work_, u, part.grown(work_.block.ghosts), settings_->conducts());
      advance_stage(work_, stage, start, u, out, part);
    });
    apply_electric_field(out, now, stage.share * dt);
  }
}

void Stepper::diffuse_state(Domain& domain, double time, double dt) {
  const int passes = settings_->diffusion ? diffusion_passes(work_.block, extremes_, dt) : 0;
  for (int pass = 0; pass < passes; ++pass) {
    boundaries_.fill(domain, some_of(domain.state(), 0, mhd_count), time + dt);
    diffuse(work_, dt / passes, domain.state(), scratch_);
  }
  limit_passes_ =
      4 + passes * (1 + (work_.block.active(0) ? 1 : 0) + (work_.block.active(1) ? 1 : 0));
  if (settings_->ambipolar) {
    diffuse_ambipolar(*settings_->ambipolar, work_, domain, boundaries_, dt, scratch_);
  }
}

void Stepper::advance(Domain& domain, double time, double dt, Scalars& scalars) {
  if (boundaries_.is_driven()) {
    driven_field_->begin_step(domain.state());
  }
  take_stages(domain, time, dt);
  if (boundaries_.is_driven()) {
    boundaries_.maps_at(time + dt);
    boundaries_.fill_field(domain);
    driven_field_->note_inflow(domain.state());
  }
  diffuse_state(domain, time, dt);
  if (boundaries_.is_driven()) {
    const Routine routine("lodestone::solar::boundaries");
    const DrivenValues& maps = boundaries_.maps_at(time + dt);
    if (settings_->has_driven_wall()) {
      driven_field_->apply_wall_field(domain.state(), maps);
    }
    boundaries_.fill_field(domain);
    driven_field_->end_step(domain.state(), maps);
  }
  clean_divergence(domain, boundaries_, settings_->cleaning_iterations);
  // In a corona the limit must stay well above the flows and the sound that it would distort.
  double& limit = scalars.at(alfven_limit_name);
  limit = !settings_->corona ? settings_->alfven_limit
                             : std::max({settings_->alfven_limit, 3 * extremes_.flow_speed,
                                         2 * extremes_.sound_speed, 0.99 * limit});
}

void Stepper::measure_heating(const Fields& u, double dt, const Fields& out) const {
  for (int field = 0; field < out.count(); ++field) {
    Kokkos::deep_copy(out.view(field), 0.0);
  }
  if (settings_->diffusion) {
    add_diffusive_heating(work_, dt / diffusion_passes(work_.block, extremes_, dt), u, out);
  }
  if (settings_->ambipolar) {
    find_ambipolar_heating(*settings_->ambipolar, work_, u, some_of(out, 2, 1));
  }
  if (!settings_->losses.empty()) {
    losses_.measure(work_, u, dt, some_of(out, 3, 1));
  }
}

EventCounts Stepper::collect_events(const Communicator& ranks) {
  EventCounts counts{};
  Kokkos::deep_copy(Kokkos::View<double*, Kokkos::HostSpace>(counts.data(), counts.size()),
                    events_);
  Kokkos::deep_copy(events_, 0.0);
  ranks.reduce(counts, Reduction::sum);
  return counts;
}

}  // namespace lodestone::solar::detail
