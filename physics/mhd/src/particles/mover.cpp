#include "particles/mover.hpp"

#include "particles/density.hpp"
#include "particles/drag.hpp"
#include "particles/pushing.hpp"
#include "particles/seeding.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* particles_label = "lodestone::mhd::particles";
constexpr int steps_between_sorts = 16;
/// No cell can gain more than this many times the mass of the heaviest cell in a step, with a
/// merging of blocks.
constexpr double most_growth = 512;

ParticleEnds ends_of(const Settings& settings) {
  ParticleEnds ends = usual_particle_ends(settings.mesh);
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const WallKind kind = settings.wall_kind(axis, side);
      ParticleEnd& end = ends.at(axis).at(side);
      if (kind == WallKind::reflecting || kind == WallKind::mirror) {
        end = ParticleEnd::reflecting;
      } else if (axis == 0 && settings.frame.shearing_box) {
        end = ParticleEnd::shearing;
      }
    }
  }
  return ends;
}

int count_of(const Settings& settings, Motion motion) {
  return static_cast<int>(
      std::ranges::count(settings.particles, motion, &ParticleSettings::motion));
}

bool any_feeds_back(const Settings& settings) {
  return std::ranges::any_of(settings.particles, &ParticleSettings::feeds_back);
}

bool needs_dust_gravity(const Settings& settings) {
  return settings.self_gravity.acts() &&
         count_of(settings, Motion::tracer) < std::ssize(settings.particles);
}

std::string heaviest_tally(const ParticleSettings& kind) {
  return kind.info.name + " heaviest cell";
}
std::string densest_tally(const ParticleSettings& kind) { return kind.info.name + " densest cell"; }

double largest_of(const simd::Lattice& lattice, Values values) {
  return max_over_sites(
      particles_label, lattice, lattice.places(),
      KOKKOS_LAMBDA(const Site& site) { return site(values, 0); });
}

/// The first fields of a register in 64 bits.
template <class Real>
Fields borrowed(const BasicFields<Real>& spare, int count) {
  return {reinterpret_cast<double*>(spare.data(0)), count, spare.range()};
}

}  // namespace

template <class Real>
ParticleMover<Real>::ParticleMover(Workspace& work, OrbitalAdvection<Real>& orbits,
                                   std::vector<Particles>& kinds)
    : work_(&work), orbits_(&orbits), kinds_(&kinds), grid_(work.domain, ends_of(work.settings)) {
  const Settings& settings = work.settings;
  bool can_borrow = borrows_registers();
  for (std::size_t n = 0; const ParticleSettings& kind : settings.particles) {
    Particles* particles = &kinds.at(n++);
    if (kind.motion == Motion::tracer) {
      tracers_.push_back(particles);
      continue;
    }
    const bool allocates = kind.motion == Motion::dust && !std::exchange(can_borrow, false);
    inertial_.push_back(
        {&kind, particles, work.allocate(particles_label, allocates ? drag::count : 0)});
  }
  if (!tracers_.empty()) {
    tracer_flow_.emplace(work);
  }
  if (needs_dust_gravity(settings)) {
    gravity_.emplace(work);
  }
  primitives_ =
      work.allocate(particles_label, count_of(settings, Motion::pushed) > 0 ? primitive_count : 0);
  if (any_feeds_back(settings)) {
    const Fields& free = forecast_.emplace(work).fields();
    density_ = Fields(free.data(0), 1, free.range());
    loading_ = Values(free).from(1);
  } else if (count_of(settings, Motion::dust) > 0) {
    loading_ = work.allocate(particles_label, 1);
  }
}

template <class Real>
double ParticleMover<Real>::bytes(const Settings& settings, const Block& block) {
  const int dust = count_of(settings, Motion::dust);
  const int shared =
      any_feeds_back(settings) ? DragForecast<Real>::field_count(settings.layout) : 1;
  const int fields = (count_of(settings, Motion::pushed) > 0 ? primitive_count : 0) +
                     (dust > 0 ? shared + drag::count * (dust - (borrows_registers() ? 1 : 0)) : 0);
  const auto cells = static_cast<double>(block.interior().size());
  double sum =
      bytes_of_fields(fields, block) +
      (count_of(settings, Motion::tracer) > 0 ? TracerFlow<Real>::bytes(settings, block) : 0) +
      (needs_dust_gravity(settings) ? DustGravity::bytes(settings, block) : 0);
  double sorting = 0;
  for (const ParticleSettings& kind : settings.particles) {
    const double each = Particles::bytes_each(kind.info, block.cells != block.mesh_cells);
    sum +=
        kind.per_cell * cells * each + bytes_of_fields(1, block);  // and the density of an output
    sorting = std::max(sorting, Particles::sort_bytes(kind.per_cell * cells, cells));
  }
  return sum + (sorting > settings.layout.count() * cells * sizeof(Real) ? sorting : 0);
}

template <class Real>
void ParticleMover<Real>::seed() {
  for (std::size_t n = 0; const ParticleSettings& kind : work_->settings.particles) {
    seed_kind(kind, work_->settings, work_->domain, grid_, kinds_->at(n++));
  }
}

template <class Real>
void ParticleMover<Real>::record_stage(std::size_t stage) {
  if (tracer_flow_) {
    tracer_flow_->record(stage);
  }
}

template <class Real>
void ParticleMover<Real>::sort(const State& spare) {
  if (steps_++ % steps_between_sorts != 0) {
    return;
  }
  const std::size_t values = spare.count() * spare.range().size() * sizeof(Real) / sizeof(double);
  for (Particles& particles : *kinds_) {
    particles.sort(grid_, {reinterpret_cast<double*>(spare.data(0)), values});
  }
}

template <class Real>
void ParticleMover<Real>::move_tracers(const State& start, double time, double dt) {
  if (tracer_flow_) {
    tracer_flow_->advance(grid_, *orbits_, start, time, dt, tracers_);
  }
}

template <class Real>
Kick ParticleMover<Real>::make_kick(const ParticleStep<Real>& step, const Tallies& tallies) const {
  const Settings& settings = work_->settings;
  const double middle = step.time + 0.5 * step.dt;
  BodySystem bodies(settings, tallies.amounts, step.time + step.dt);
  bodies.drift_to(middle);
  return {make_drift(settings, step.dt, step.direction),
          settings.gravity.external().at(middle),
          bodies.pull(),
          {},
          settings.gravity.spin,
          settings.frame.tide()};
}

/// Returns the kind's density with its ghosts, or nothing if the gas does not feel it.
template <class Real>
Values ParticleMover<Real>::weigh_dust(Inertial& kind, const ParticleStep<Real>& step,
                                       Tallies& tallies) {
  if (!kind.settings->feeds_back) {
    return {};
  }
  Domain& domain = work_->domain;
  const Slide slide = slide_at(*work_, step.middle());
  double& heaviest = tallies.amounts[heaviest_tally(*kind.settings)];
  const double bound = heaviest > 0
                           ? most_growth * heaviest
                           : find_mass_bound(grid_, domain, *kind.particles, slide, density_);
  kind.heaviest_cell = heaviest =
      deposit_density(grid_, domain, *kind.particles, bound, slide, density_);
  domain.exchange_ghosts(density_);
  if (gravity_) {
    gravity_->add_density(density_);
    tallies.amounts[densest_tally(*kind.settings)] =
        domain.communicator().reduce(largest_of(grid_.lattice(), density_), Reduction::max);
  }
  return density_;
}

template <class Real>
Values ParticleMover<Real>::drag_fields_of(const Inertial& kind, const State& spare) const {
  return kind.drag_fields ? kind.drag_fields : Values(borrowed(spare, drag::count));
}

/// The first pass of all kinds of dust. Returns the gas's highest speed on this rank.
template <class Real>
double ParticleMover<Real>::prepare_drag(const ParticleStep<Real>& step, const State& spare,
                                         Tallies& tallies) {
  double gas_speed = 0;
  bool is_first = true;
  for (Inertial& kind : inertial_) {
    if (kind.settings->motion == Motion::dust) {
      const DeviceRef<Dust> dust(static_cast<const Dust*>(kind.settings->physics.device().get()));
      gas_speed = weigh_drag(*work_, step, dust, weigh_dust(kind, step, tallies),
                             drag_fields_of(kind, spare), loading_, std::exchange(is_first, false));
    }
  }
  return gas_speed;
}

template <class Real>
void ParticleMover<Real>::drag_all(const ParticleStep<Real>& step, const Kick& kick,
                                   const State& spare, double gas_speed, Tallies& tallies) {
  double mass = 0;
  double speed = 0;
  for (const Inertial& kind : inertial_) {
    if (kind.settings->motion == Motion::dust) {
      complete_drag(*work_, step, kind.settings->feeds_back ? loading_ : Values(),
                    drag_fields_of(kind, spare));
      mass += kind.heaviest_cell;
      speed = std::max({speed, kind.speed, gas_speed});
    }
  }
  std::optional<Feedback> feedback;
  const Slide slide = slide_at(*work_, step.middle());
  if (forecast_) {
    speed = 4 * work_->domain.communicator().reduce(speed, Reduction::max);
    const double momentum = mass * speed;
    feedback.emplace(grid_, forecast_->fields(),
                     Feedback::Amounts{momentum, momentum, momentum, momentum * speed}, slide,
                     forecast_->fields().count());
  }
  for (const Inertial& kind : inertial_) {
    if (kind.settings->motion == Motion::dust) {
      drag_grains(*work_, grid_, kick, drag_fields_of(kind, spare),
                  kind.settings->feeds_back && feedback ? &*feedback : nullptr, slide.speed,
                  *kind.particles);
    }
  }
  if (feedback && forecast_) {
    feedback->finish(grid_, work_->domain);
    forecast_->apply_deposit(step.after, step.dt, tallies);
  }
}

template <class Real>
bool ParticleMover<Real>::move_others(ParticleStep<Real> step, const State& spare,
                                      Values gas_potential, Tallies& tallies) {
  Kick kick = make_kick(step, tallies);
  for (const Inertial& kind : inertial_) {
    drift_to_gas(*work_, grid_, kick.drift, step.middle(), *kind.particles);
  }
  if (gravity_) {
    gravity_->clear();
  }
  const double gas_speed = prepare_drag(step, spare, tallies);
  if (gravity_) {  // the drag must see the gas's whole change
    kick.gravity = gravity_->solve(step, gas_potential);
    work_->fill_ghosts(step.after, step.time + step.dt);
  }
  if (primitives_) {
    find_primitives(*work_, step.before, step.after, primitives_);
  }
  for (const Inertial& kind : inertial_) {
    if (kind.settings->motion == Motion::pushed) {
      push_particles(grid_, kick, kind.settings->physics.device(), primitives_,
                     step.time + 0.5 * step.dt, *kind.particles);
    }
  }
  drag_all(step, kick, spare, gas_speed, tallies);
  for (const Inertial& kind : inertial_) {
    kind.particles->settle(grid_, work_->domain.communicator(),
                           slide_at(*work_, step.time + step.dt));
  }
  return forecast_.has_value();
}

template <class Real>
double ParticleMover<Real>::step_rate(const State& u, const Tallies& tallies) {
  if (primitives_) {
    find_primitives(*work_, u, u, primitives_);
  }
  double rate = 0;
  double densest = 0;
  for (Inertial& kind : inertial_) {
    const bool is_pushed = kind.settings->motion == Motion::pushed;
    const ParticlePace pace = fastest_particle(*work_, grid_, kind.settings->physics.device(),
                                               is_pushed ? primitives_ : Values(), *kind.particles);
    kind.speed = pace.speed;
    rate = std::max(rate, pace.step_rate);
    const auto found = tallies.amounts.find(densest_tally(*kind.settings));
    densest += gravity_ && found != tallies.amounts.end() ? found->second : 0;
  }
  return std::max(rate, DustGravity::step_rate(work_->settings, densest));
}

template <class Real>
void ParticleMover<Real>::find_density(std::size_t kind, double time, const Fields& out) {
  const Particles& particles = kinds_->at(kind);
  const Slide slide = slide_at(*work_, time);
  deposit_density(grid_, work_->domain, particles,
                  find_mass_bound(grid_, work_->domain, particles, slide, out), slide, out);
}

template class ParticleMover<float>;
template class ParticleMover<double>;

}  // namespace lodestone::mhd::detail
