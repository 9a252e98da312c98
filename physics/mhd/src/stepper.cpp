#include "stepper.hpp"

#include <cmath>

#include "discs/orbital_advection.hpp"
#include "faults.hpp"
#include "particles/mover.hpp"
#include "scheme/dense_shocks.hpp"
#include "scheme/ideal_flow.hpp"
#include "scheme/positivity.hpp"
#include "scheme/strong_field.hpp"
#include "scheme/time_step.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr double unsound = std::numeric_limits<double>::quiet_NaN();

/// Runge-Kutta works in two, or with sliding rings in one more than it has stages. RKL2 works in
/// four, beside the one that it starts from.
int spare_registers(const Settings& settings) {
  if (settings.diffusion.super_steps) {
    return 5;
  }
  return settings.orbits.is_possible() ? static_cast<int>(settings.stages.size()) + 1 : 2;
}

/// A step is: half a step of cooling and of the super-stepped terms, the Runge-Kutta stages of all
/// other terms, the second halves, and the floors.
///
/// It is first tried without checks between its stages, so that the device and the ranks meet only
/// once. If any cell lost positivity, it is taken again with care. Both ways give the same result
/// when nothing goes wrong.
template <class Real>
class StepperIn final : public Stepper {
  using State = BasicFields<Real>;

 public:
  StepperIn(const Settings& settings, Domain& domain, std::vector<Particles>& particles)
      : settings_(settings),
        work_(settings, domain),
        registers_(domain, spare_registers(settings)),
        positivity_(domain, settings.layout),
        flow_(work_),
        orbits_(work_),
        terms_(make_terms<Real>(work_)),
        cooling_(settings.cooling(), settings.gas_law(), domain.block()),
        fills_ghosts_first_(work_.gas.table || settings.has_seams() || !work_.geometry.uniform ||
                            domain.has_tree() || !particles.empty() ||
                            std::ranges::any_of(terms_, &Term<Real>::reads_ghosts_first)),
        always_careful_(std::ranges::any_of(terms_, &Term<Real>::needs_sound_stages)) {
    if (!particles.empty()) {
      particles_.emplace(work_, orbits_, particles);
    }
  }

  static double bytes(const Settings& settings, const Block& block) {
    const auto cells = static_cast<double>(block.allocated().size());
    const int own_fields = spare_registers(settings) * settings.layout.count() +
                           (settings.cooling() != nullptr ? 1 : 0);
    return (own_fields * sizeof(Real) + sizeof(float)) * cells + Workspace::bytes(settings, block) +
           IdealFlow<Real>::bytes(settings, block) +
           OrbitalAdvection<Real>::bytes(settings, block) + term_bytes(settings, block) +
           ParticleMover<Real>::bytes(settings, block);
  }

  double adopt_state(double time, Tallies& tallies) override {
    registers_.adopt();
    if (!fills_ghosts_first_) {
      work_.sums.update(registers_.start(), time);
      work_.fill_ghosts(registers_.start(), time);
    }
    prepared_.reset();
    const auto rate = [&] { return step_rate(registers_.start(), time, tallies); };
    orbits_.adopt(registers_.start(), rate, tallies);
    const double dt =
        with_particles(longest_step(registers_.start(), time, tallies), time, tallies);
    registers_.publish();  // with its ghosts
    return dt;
  }

  double advance(double time, double dt, Tallies& tallies) override {
    const Tallies before = tallies;
    if (cooling_) {
      cooling_.begin_step(registers_.start(), dt);
      prepared_.reset();
    }
    State u = registers_.start();
    double next_dt = try_step(u, time, dt, tallies);
    if (std::isnan(next_dt) && !is_careful()) {
      careful_ = true;
      tallies = before;
      u = registers_.start();
      next_dt = try_step(u, time, dt, tallies);
    }
    careful_ = tallies.counts[first_order_counter] > before.counts.at(first_order_counter);
    registers_.accept(u);
    registers_.publish();
    return next_dt;
  }

  void undo() override {
    registers_.undo();
    cooling_.undo(registers_.start());
    registers_.publish();
  }

  double move_particles(double time, double dt, double next_dt, Tallies& tallies) override {
    if (!particles_ || std::isnan(next_dt)) {
      return next_dt;
    }
    const State u = registers_.start();
    const State earlier = registers_.earlier_start();
    particles_->move_tracers(earlier, time, dt);
    if (particles_->has_inertia()) {
      const State before = slid_start(earlier, time, dt);
      particles_->sort(registers_.other_than({before}));
      if (particles_->move_others({before, u, time, dt, orbits_.direction()},
                                  registers_.other_than({before}), potential(), tallies)) {
        next_dt = longest_step_after_feedback(u, time + dt, tallies);
      }
    } else {
      particles_->sort(earlier);
    }
    registers_.publish();
    return with_particles(next_dt, time + dt, tallies);
  }

  void seed_particles() override {
    if (particles_) {
      work_.sums.update(work_.domain.state(), 0);
      work_.boundaries.fill_ghosts(work_.domain.state(), 0);
      particles_->seed();
    }
  }

  void find_particle_density(std::size_t kind, double time, const Fields& out) override {
    if (particles_) {
      particles_->find_density(kind, time, out);
    }
  }

  void reset_start() override {
    if (!settings_.resets.empty()) {
      work_.sums.update(work_.domain.state(), 0);
      apply_resets(settings_.resets, settings_.gas_law(), work_.domain, work_.domain.state(),
                   work_.sums.at(0), 0);
    }
  }

  void provide_ghosts(double time) override {
    if (!fills_ghosts_first_) {
      work_.fill_ghosts(registers_.start(), time);
      registers_.publish();
    }
  }

  std::vector<Diagnostic> columns() override {
    std::vector<Diagnostic> all = work_.sums.columns();
    for (const auto& term : terms_) {
      std::ranges::move(term->columns(registers_.start()), std::back_inserter(all));
    }
    return all;
  }

  std::vector<OwnArray> own_state(const Scalars& amounts) const override {
    return particles_ ? particles_->own_state(amounts) : std::vector<OwnArray>();
  }

  Fields scratch() override {
    const State& spare = registers_.spare(0, registers_.start());
    return {reinterpret_cast<double*>(spare.data(0)), 1, spare.range()};
  }

  std::string remark() const override { return orbits_.remark(); }

  Fault find_fault(double time) override {
    const State& u = registers_.start();
    return limiting_cell(work_, terms_, u, time, registers_.spare(0, u));
  }

  Fields potential() const override {
    const auto found = std::ranges::find_if(
        terms_, [](const auto& term) { return term->potential().count() > 0; });
    return found != terms_.end() ? (*found)->potential() : Fields();
  }

 private:
  bool is_careful() const { return careful_ || always_careful_; }

  /// A restart may have made the gas of a strong field isothermal.
  bool corrects_energy(const Tallies& tallies) const {
    return settings_.layout.has_energy() && has_strong_field(tallies);
  }

  /// `earlier` with its rings where they are after `dt`, and its ghosts. RK2 has left that in a
  /// register, unless others have used it since.
  State slid_start(const State& earlier, double time, double dt) {
    if (!orbits_) {
      return earlier;
    }
    const bool is_left = settings_.stages.back().start == 1 && !settings_.diffusion.super_steps &&
                         !simd::is_narrow<Real>;
    const State result = is_left ? last_start_ : slid(earlier, dt, {earlier});
    work_.boundaries.fill_ghosts(result, time + dt);
    return result;
  }

  double longest_step_after_feedback(const State& u, double time, Tallies& tallies) {
    prepared_.reset();
    const double dt = longest_step(u, time, tallies);
    return std::isnan(dt) && positivity_.raise_energy(u, 1, tallies)
               ? longest_step(u, time, tallies)
               : dt;
  }

  /// The gas's longest step `dt`, or that of the particles if it is shorter.
  double with_particles(double dt, double time, const Tallies& tallies) {
    if (!particles_ || !particles_->has_inertia() || std::isnan(dt)) {
      return dt;
    }
    const double rate = work_.domain.communicator().reduce(
        particles_->step_rate(registers_.start(), time, tallies), Reduction::max);
    return rate < infinity ? std::min(dt, 1 / rate) : unsound;
  }

  /// Moves `u` to the register that holds the result, or the stage that could not be mended, and
  /// returns the longest step from there.
  double try_step(State& u, double time, double dt, Tallies& tallies) {
    if (settings_.diffusion.super_steps) {
      work_.sums.update(u, time);  // a failed try leaves those of another state
    }
    if (!(take_half_steps(u, time, dt, tallies) && take_stages(u, time, dt, tallies) &&
          take_half_steps(u, time + dt, dt, tallies))) {
      Kokkos::deep_copy(work_.alarm, 0);
      return unsound;
    }
    for (const auto& term : terms_) {
      term->end_step(u, time + dt, dt);
    }
    cooling_.end_step(u, dt);
    settings_.floors.apply(u, settings_.gas_law(), work_.domain, tallies);
    return longest_step(u, time + dt, tallies);
  }

  // Those that return a bool give false if they leave a cell that is beyond mending.

  bool take_half_steps(State& u, double time, double dt, Tallies& tallies) {
    return std::ranges::all_of(terms_, [&](const auto& term) {
      return term->take_split_step(u, {registers_, positivity_, time, 0.5 * dt}, tallies);
    });
  }

  /// Sliding rings must meet at one time, so each stage has the step's start slid to its own.
  bool take_stages(State& u, double time, double dt, Tallies& tallies) {
    const State origin = u;
    const std::size_t count = settings_.stages.size();
    for (std::size_t n = 0; n < count; ++n) {
      const auto [weight, from] = settings_.stages[n];
      const double to = n + 1 < count ? settings_.stages[n + 1].start : 1;
      const State start = orbits_ ? slid(origin, from * dt, {origin, u}) : origin;
      const State& out = orbits_ ? registers_.other_than({origin, start, u})
                                 : registers_.spare(static_cast<int>((count - 1 - n) % 2), origin);
      const Stage<Real> stage{settings_.layout.has_energy(),
                              start,
                              u,
                              out,
                              weight,
                              dt,
                              time + from * dt,
                              corrects_energy(tallies),
                              has_dense_shocks(tallies)};
      take_stage(stage, tallies);
      if (n == 0) {
        watch_for_dense_shocks(settings_, work_.domain, stage.in, tallies);
      }
      const double share = settings_.share_kept_of(n);
      if (!settle_stage(stage, origin, orbits_ ? (to - from) * dt : 0, share, u, tallies)) {
        return false;
      }
      for (const auto& term : terms_) {
        term->accept(stage, share, time + to * dt, tallies);
      }
      if (particles_) {
        particles_->record_stage(n);
      }
      last_start_ = start;
      reset_cells(u, stage.span(), share, time + to * dt, tallies);
    }
    if (particles_) {
      particles_->end_stages(
          u, dt, orbits_ ? registers_.other_than({origin, u, last_start_}) : State(), tallies);
    }
    return true;
  }

  /// `u` after its rings have slid for `dt`, in a register that is not `busy`.
  State slid(const State& u, double dt, std::initializer_list<State> busy) {
    if (dt == 0) {
      return u;
    }
    const State& result = registers_.other_than(busy);
    orbits_.slide(u, result, dt);
    return result;
  }

  /// Sets `u` to the stage's result, slid for the time `lag` and mended if the step takes care. The
  /// field and its energy agree only after the slide, so that is where positivity counts.
  bool settle_stage(const Stage<Real>& stage, const State& origin, double lag, double share,
                    State& u, Tallies& tallies) {
    const auto slide = [&] {
      u = slid(stage.out, lag, {origin, stage.start, stage.in, stage.out});
    };
    slide();
    if (!is_careful() || (lag != 0 && positivity_.holds(u))) {
      return true;
    }
    if (!mend(stage, share, tallies)) {
      u = stage.out;
      return false;
    }
    slide();
    return lag == 0 || positivity_.raise_energy(u, share, tallies);
  }

  /// `u` is the result of a stage, and stands for `time`.
  void reset_cells(const State& u, double span, double share, double time, Tallies& tallies) const {
    if (settings_.resets.empty()) {
      return;
    }
    const auto [mass, energy] = apply_resets(settings_.resets, settings_.gas_law(), work_.domain, u,
                                             work_.sums.at(time), span);
    tallies.amounts[reset_mass] += share * mass;
    tallies.amounts[reset_energy] += share * energy;
  }

  void take_stage(const Stage<Real>& stage, Tallies& tallies) {
    prepare(stage.in, stage.time, tallies);
    prepared_.reset();
    for (const auto& term : terms_) {
      term->before_sweep(stage);
    }
    if (fills_ghosts_first_) {
      flow_.sweep(stage, work_.domain.block().interior());
    } else {
      work_.boundaries.fill_ghosts_during(stage.in, stage.time,
                                          [&](const Range& cells) { flow_.sweep(stage, cells); });
    }
    finish_stage(stage, tallies);
  }

  void finish_stage(const Stage<Real>& stage, Tallies& tallies) {
    flow_.finish(stage);
    for (const auto& term : terms_) {
      term->add(stage, tallies);
    }
    if (particles_ && stage.in.data(0) == stage.start.data(0)) {
      particles_->add_to_first_stage(stage, tallies);
    }
    work_.boundaries.axis().set_faces(stage.out);
  }

  /// Does the stage again, with first-order fluxes round the cells that it left without positivity.
  bool mend(Stage<Real> stage, double share_kept, Tallies& tallies) {
    const auto redo = [&](const TroubledCells& troubled) {
      watch_for_strong_field(settings_, work_.domain, stage.in, tallies);
      stage.strong_field = corrects_energy(tallies);
      stage.troubled = troubled;
      flow_.sweep(stage, work_.domain.block().interior());
      finish_stage(stage, tallies);
    };
    return positivity_.restore(stage.out, redo, share_kept, tallies);
  }

  /// What a step's end has prepared serves the first stage of the next, unless the run loop has
  /// moved the time to land on an output's to the last bit.
  void prepare(const State& u, double time, Tallies& tallies) {
    if (prepared_ == std::pair{u.data(0), time}) {
      return;
    }
    work_.sums.update(u, time);
    if (fills_ghosts_first_) {
      work_.fill_ghosts(u, time);
    }
    for (const auto& term : terms_) {
      term->prepare(u, time, tallies);
    }
    prepared_ = {u.data(0), time};
  }

  /// The inverse of the longest step, on all ranks.
  double step_rate(const State& u, double time, Tallies& tallies) {
    prepare(u, time, tallies);
    const bool counted = std::ranges::any_of(terms_, &Term<Real>::rate_includes_waves);
    double rate = std::max(counted ? 0 : highest_wave_rate(work_, u, work_.alarm.data()),
                           work_.boundaries.crossing_rate_beyond(u, time)) /
                  settings_.cfl;
    for (const auto& term : terms_) {
      rate = std::max(rate, term->step_rate(u, time, {}));
    }
    return work_.domain.communicator().reduce(std::max(rate, orbits_.step_rate()), Reduction::max);
  }

  double longest_step(const State& u, double time, Tallies& tallies) {
    if (const double rate = step_rate(u, time, tallies); rate < infinity) {
      return 1 / rate;
    }
    Kokkos::deep_copy(work_.alarm, 0);
    prepared_.reset();
    return unsound;
  }

  const Settings& settings_;
  Workspace work_;
  Registers<Real> registers_;
  Positivity<Real> positivity_;
  IdealFlow<Real> flow_;
  OrbitalAdvection<Real> orbits_;
  Terms<Real> terms_;
  Cooling<Real> cooling_;
  std::optional<ParticleMover<Real>> particles_;
  State last_start_;         ///< of the last stage
  bool fills_ghosts_first_;  ///< if not, they travel while the inner cells are swept
  bool always_careful_;
  bool careful_ = false;
  std::optional<std::pair<Real*, double>> prepared_;  ///< a state's memory, and its time
};

}  // namespace

std::unique_ptr<Stepper> make_stepper(const Settings& settings, Domain& domain,
                                      std::vector<Particles>& particles) {
  if (settings.single_precision) {
    return std::make_unique<StepperIn<float>>(settings, domain, particles);
  }
  return std::make_unique<StepperIn<double>>(settings, domain, particles);
}

double stepper_bytes(const Settings& settings, const Block& block) {
  return settings.single_precision ? StepperIn<float>::bytes(settings, block)
                                   : StepperIn<double>::bytes(settings, block);
}

}  // namespace lodestone::mhd::detail
