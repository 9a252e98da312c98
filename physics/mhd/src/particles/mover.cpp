#include "particles/mover.hpp"

#include "particles/density.hpp"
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

int count_felt(const Settings& settings) {
  return static_cast<int>(std::ranges::count_if(settings.particles, &ParticleSettings::feeds_back));
}

bool needs_dust_gravity(const Settings& settings) {
  return settings.self_gravity.acts() &&
         count_of(settings, Motion::tracer) < std::ssize(settings.particles);
}

std::string heaviest_tally(const ParticleSettings& kind) {
  return kind.info.name + " heaviest cell";
}
std::string densest_tally(const ParticleSettings& kind) { return kind.info.name + " densest cell"; }

/// Collective.
double largest_of(const Workspace& work, Values values) {
  const simd::Lattice& lattice = work.geometry.lattice;
  const double own = max_over_sites(
      particles_label, lattice, lattice.places(),
      KOKKOS_LAMBDA(const Site& site) { return site(values, 0); });
  return work.domain.communicator().reduce(own, Reduction::max);
}

/// The first fields of a register in 64 bits.
template <class Real>
Fields borrowed(const BasicFields<Real>& spare, int count) {
  return {reinterpret_cast<double*>(spare.data(0)), count, spare.range()};
}

/// The last of the DragFields, for which a spare register has no room.
template <class Real>
int own_drag_fields(const Settings& settings) {
  constexpr int all = DragFields::in_gas + 1;
  const int room = simd::is_narrow<Real> ? 0 : settings.layout.count();
  return count_of(settings, Motion::dust) > 0 ? std::max(all - room, 0) : 0;
}

int primitive_fields_of(const Settings& settings) {
  return count_of(settings, Motion::pushed) > 0 ? primitive_count : 0;
}

DeviceRef<Dust> as_dust(const ParticleSettings& kind) {
  return DeviceRef<Dust>(static_cast<const Dust*>(kind.physics.device().get()));
}

template <class Real>
Kick make_kick(const Settings& settings, const ParticleStep<Real>& step, const Tallies& tallies) {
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

}  // namespace

template <class Real>
ParticleMover<Real>::ParticleMover(Workspace& work, OrbitalAdvection<Real>& orbits,
                                   std::vector<Particles>& kinds)
    : work_(&work),
      orbits_(&orbits),
      kinds_(&kinds),
      grid_(work.domain, ends_of(work.settings)),
      primitives_(work.allocate(particles_label, primitive_fields_of(work.settings))),
      drag_fields_(work.allocate(particles_label, own_drag_fields<Real>(work.settings))),
      loading_(work.allocate(particles_label, count_felt(work.settings) > 1 ? 1 : 0)) {
  for (std::size_t n = 0; const ParticleSettings& kind : work.settings.particles) {
    Particles* particles = &kinds.at(n++);
    if (kind.motion == Motion::tracer) {
      tracers_.push_back(particles);
    } else if (kind.feeds_back) {
      inertial_.insert(inertial_.begin() + std::ssize(forecasts_), {&kind, particles});
      forecasts_.emplace_back(work, orbits, kind.info.name);
    } else {
      inertial_.push_back({&kind, particles});
    }
  }
  if (!tracers_.empty()) {
    tracer_flow_.emplace(work);
  }
  if (needs_dust_gravity(work.settings)) {
    gravity_.emplace(work);
  }
}

template <class Real>
double ParticleMover<Real>::bytes(const Settings& settings, const Block& block) {
  const int felt = count_felt(settings);
  const int fields = primitive_fields_of(settings) + own_drag_fields<Real>(settings) +
                     felt * DragForecast<Real>::field_count(settings.layout) + (felt > 1 ? 1 : 0);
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
void ParticleMover<Real>::add_to_first_stage(const Stage<Real>& stage,
                                             const Tallies& tallies) const {
  for (const DragForecast<Real>& forecast : forecasts_) {
    forecast.add_to_first_stage(stage, tallies);
  }
}

template <class Real>
void ParticleMover<Real>::end_stages(const State& u, double dt, const State& spare,
                                     const Tallies& tallies) const {
  for (double wanted = 0; const DragForecast<Real>& forecast : forecasts_) {
    forecast.add_share(std::exchange(wanted, 1) - forecast.share_after_stages(), u, dt, spare,
                       tallies);
  }
}

template <class Real>
std::vector<OwnArray> ParticleMover<Real>::own_state(const Scalars& amounts) const {
  std::vector<OwnArray> arrays;
  for (const DragForecast<Real>& forecast : forecasts_) {
    forecast.add_arrays(amounts, arrays);
  }
  return arrays;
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
double ParticleMover<Real>::weigh(const Inertial& kind, double time, const Fields& out,
                                  Tallies& tallies) const {
  const Slide slide = slide_at(*work_, time);
  double& heaviest = tallies.amounts[heaviest_tally(*kind.settings)];
  const double bound = heaviest > 0
                           ? most_growth * heaviest
                           : find_mass_bound(grid_, work_->domain, *kind.particles, slide, out);
  return heaviest = deposit_density(grid_, work_->domain, *kind.particles, bound, slide, out);
}

template <class Real>
DragFields ParticleMover<Real>::drag_fields(const State& spare) const {
  const Values gas = simd::is_narrow<Real> ? drag_fields_ : Values(borrowed(spare, 1));
  const bool is_apart = !simd::is_narrow<Real> && drag_fields_;
  return {gas, is_apart ? drag_fields_ : gas.from(DragFields::in_gas)};
}

/// Returns the acceleration of particles, if there is self-gravity.
template <class Real>
Values ParticleMover<Real>::solve_gravity(const ParticleStep<Real>& step, const State& spare,
                                          Values gas_potential, Tallies& tallies) {
  if (!gravity_) {
    return {};
  }
  const Fields density = borrowed(spare, 1);
  gravity_->clear();
  for (const Inertial& kind : std::span(inertial_).first(forecasts_.size())) {
    weigh(kind, step.middle(), density, tallies);
    gravity_->add_density(density);
    tallies.amounts[densest_tally(*kind.settings)] = largest_of(*work_, density);
  }
  const Values pull = gravity_->solve(step, gas_potential);
  work_->fill_ghosts(step.after, step.time + step.dt);
  return pull;
}

template <class Real>
void ParticleMover<Real>::drag_with_feedback(std::size_t kind, const ParticleStep<Real>& step,
                                             const Kick& kick, const State& spare,
                                             Tallies& tallies) {
  const Inertial& grains = inertial_[kind];
  const DragForecast<Real>& forecast = forecasts_[kind];
  if (kind > 0) {
    forecast.add_share(-1, step.after, step.dt, spare, tallies);
    work_->fill_ghosts(step.after, step.time + step.dt);
  }
  const Fields& given = forecast.fields();
  const Fields density(given.data(0), 1, given.range());
  const double mass = weigh(grains, step.middle(), density, tallies);
  work_->domain.exchange_ghosts(density);
  const double gas_speed =
      weigh_drag(*work_, step, as_dust(*grains.settings), density, drag_fields(spare), loading_);
  const double speed =
      4 * work_->domain.communicator().reduce(std::max(gas_speed, grains.speed), Reduction::max);
  const double momentum = mass * speed;
  const Slide slide = slide_at(*work_, step.middle());
  const Feedback feedback(grid_, given, {momentum, momentum, momentum, momentum * speed}, slide,
                          given.count());
  drag_grains(*work_, grid_, kick, drag_fields(spare), &feedback, slide.speed, *grains.particles);
  feedback.finish(grid_, work_->domain);
  forecast.apply_deposit(step.after, step.dt, loading_, static_cast<int>(forecasts_.size()),
                         tallies);
}

template <class Real>
void ParticleMover<Real>::move_without_feedback(const Inertial& kind,
                                                const ParticleStep<Real>& step, const Kick& kick,
                                                const State& spare) {
  if (kind.settings->motion == Motion::dust) {
    weigh_drag(*work_, step, as_dust(*kind.settings), {}, drag_fields(spare), {});
    drag_grains(*work_, grid_, kick, drag_fields(spare), nullptr, 0, *kind.particles);
  } else {
    find_primitives(*work_, step.before, step.after, primitives_);
    push_particles(grid_, kick, kind.settings->physics.device(), primitives_,
                   step.time + 0.5 * step.dt, *kind.particles);
  }
}

template <class Real>
bool ParticleMover<Real>::move_others(const ParticleStep<Real>& step, const State& spare,
                                      Values gas_potential, Tallies& tallies) {
  Kick kick = make_kick(work_->settings, step, tallies);
  for (const Inertial& kind : inertial_) {
    drift_to_gas(*work_, grid_, kick.drift, step.middle(), *kind.particles);
  }
  kick.gravity = solve_gravity(step, spare, gas_potential, tallies);
  const std::size_t felt = forecasts_.size();
  for (std::size_t kind = 0; kind < felt; ++kind) {
    drag_with_feedback(kind, step, kick, spare, tallies);
  }
  if (felt > 0 && felt < inertial_.size()) {
    work_->fill_ghosts(step.after, step.time + step.dt);
  }
  for (const Inertial& kind : std::span(inertial_).subspan(felt)) {
    move_without_feedback(kind, step, kick, spare);
  }
  for (const Inertial& kind : inertial_) {
    kind.particles->settle(grid_, work_->domain.communicator(),
                           slide_at(*work_, step.time + step.dt));
  }
  return felt > 0;
}

template <class Real>
double ParticleMover<Real>::densest_dust(double time, const Tallies& tallies) const {
  if (!gravity_) {
    return 0;
  }
  double sum = 0;
  for (const Inertial& kind : std::span(inertial_).first(forecasts_.size())) {
    const auto last_step = tallies.amounts.find(densest_tally(*kind.settings));
    if (last_step != tallies.amounts.end()) {
      sum += last_step->second;
    } else {
      find_density(*kind.particles, time, gravity_->scratch());
      sum += largest_of(*work_, gravity_->scratch());
    }
  }
  return sum;
}

template <class Real>
double ParticleMover<Real>::step_rate(const State& u, double time, const Tallies& tallies) {
  if (primitives_) {
    find_primitives(*work_, u, u, primitives_);
  }
  double rate = 0;
  for (Inertial& kind : inertial_) {
    const bool is_pushed = kind.settings->motion == Motion::pushed;
    const ParticlePace pace = fastest_particle(*work_, grid_, kind.settings->physics.device(),
                                               is_pushed ? primitives_ : Values(), *kind.particles);
    kind.speed = pace.speed;
    rate = std::max(rate, pace.step_rate);
  }
  return std::max(rate, DustGravity::step_rate(work_->settings, densest_dust(time, tallies)));
}

template <class Real>
void ParticleMover<Real>::find_density(const Particles& particles, double time,
                                       const Fields& out) const {
  const Slide slide = slide_at(*work_, time);
  deposit_density(grid_, work_->domain, particles,
                  find_mass_bound(grid_, work_->domain, particles, slide, out), slide, out);
}

template class ParticleMover<float>;
template class ParticleMover<double>;

}  // namespace lodestone::mhd::detail
