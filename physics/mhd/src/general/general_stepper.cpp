#include <cmath>

#include "general/equations.hpp"
#include "positivity.hpp"
#include "stepper.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The coefficients of RKL2 (Meyer, Balsara and Aslam 2014).
class Legendre {
 public:
  /// The fewest stages that cover this many explicit steps.
  explicit Legendre(double steps)
      : stages_(std::max(2, static_cast<int>(std::ceil((std::sqrt(9 + 16 * steps) - 1) / 2)))) {}

  static double reach(int stages) { return (stages * (stages + 1.0) - 2) / 4; }

  int stages() const { return stages_; }
  /// Each stage's Euler step, as a share of the whole.
  double share() const { return 1 / reach(stages_); }

  // The weights, in stage j, of the changes after that step, two stages before, and the first.
  static double latest(int j) { return j == 1 ? b(1) : (2.0 * j - 1) / j * b(j) / b(j - 1); }
  static double earlier(int j) { return (1.0 - j) / j * b(j) / b(j - 2); }
  static double first(int j) { return (b(j - 1) - 1) * latest(j) / b(1); }

 private:
  static double b(int j) { return j < 2 ? 1.0 / 3 : (j * (j + 1.0) - 2) / (2.0 * j * (j + 1)); }

  int stages_;
};

void add_past_stages(const Fields& start, const Fields& first, const Fields& earlier, int stage,
                     const Fields& out) {
  const double first_weight = Legendre::first(stage);
  const double earlier_weight = Legendre::earlier(stage);
  for (int field = state::momentum; field < out.count(); ++field) {
    for_each(
        "lodestone::mhd::super_step", out.range(), KOKKOS_LAMBDA(Index at) {
          const double base = start(field, at);
          out(field, at) += first_weight * (first(field, at) - base) +
                            earlier_weight * (earlier(field, at) - base);
        });
  }
}

int register_count(const Settings& settings) { return settings.diffusion.super_steps ? 4 : 2; }

/// Super-stepped terms take half a step before the others and half a step after them.
class GeneralStepper final : public Stepper {
 public:
  GeneralStepper(const Settings& settings, Domain& domain)
      : settings_(&settings),
        equations_(settings, domain),
        scratch_(domain.make_fields("lodestone::mhd::marks", 1)) {
    for (int n = 0; n < register_count(settings); ++n) {
      registers_.push_back(domain.make_fields("lodestone::mhd::register", settings.layout.count()));
    }
  }

  double adopt_state(Domain& domain, double time, Counters& counters) override {
    prepare(domain.state(), time);
    solve_gravity(domain.state(), counters);
    return assess(time);
  }

  double advance(Domain& domain, double time, double dt, Counters& counters) override {
    if (time != prepared_time_) {  // the run loop lands on an output's time to the last bit
      prepare(domain.state(), time);
    }
    const bool sound = super_step(domain, time, 0.5 * dt, counters) &&
                       runge_kutta(domain, time, dt, counters) &&
                       super_step(domain, time + dt, 0.5 * dt, counters);
    if (!sound) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    solve_gravity(domain.state(), counters);
    return assess(time + dt);
  }

  Fault find_fault(const Domain& domain, double time) const override {
    return equations_.limiting_cell(domain.state(), time, scratch_);
  }

  Fields potential() const override { return equations_.potential(); }

 private:
  void prepare(const Fields& u, double time) {
    equations_.prepare(u, time);
    prepared_time_ = time;
  }

  void solve_gravity(const Fields& u, Counters& counters) {
    if (settings_->gravity.self != SelfGravityKind::none) {
      counters[gravity_counter] += equations_.solve_gravity(u);
    }
  }

  double assess(double time) const {
    double rate = equations_.step_rate(time, scratch_);
    if (const DiffusionSettings& diffusion = settings_->diffusion; diffusion.super_steps) {
      rate = std::max(
          rate, equations_.parabolic_rate(scratch_) / (2 * Legendre::reach(diffusion.most_stages)));
    }
    return std::isfinite(rate) ? 1 / rate : std::numeric_limits<double>::quiet_NaN();
  }

  // Both start from a state that is prepared, leave one, and return false if it is unsound.

  bool runge_kutta(Domain& domain, double time, double dt, Counters& counters) {
    bool sound = true;
    for (std::size_t n = 0; n < settings_->stages.size() && sound; ++n) {
      const auto [weight, from] = settings_->stages[n];
      std::swap(registers_[0], registers_[1]);
      const Stage<double> stage{
          domain.state(),  n == 0 ? domain.state() : registers_[1], registers_[0], weight, dt,
          time + from * dt};
      if (n > 0) {
        prepare(stage.in, stage.time);
        solve_gravity(stage.in, counters);
      }
      equations_.advance(stage);
      sound = restore_positivity(
          stage.out, settings_->layout.magnetic, [&] { equations_.advance(stage, scratch_); },
          scratch_, domain, counters);
    }
    std::swap(domain.state(), registers_[0]);
    prepare(domain.state(), time + dt);
    return sound;
  }

  bool super_step(Domain& domain, double time, double dt, Counters& counters) {
    if (!settings_->diffusion.super_steps) {
      return true;
    }
    const double steps = dt * equations_.parabolic_rate(scratch_);
    if (!(steps < 1e9)) {
      return false;
    }
    const Legendre method(steps);
    const Fields start = domain.state();
    const auto after = [&](int stage) -> Fields& {
      return stage == 0 ? domain.state() : registers_[stage == 1 ? 0 : 1 + stage % 3];
    };
    for (int stage = 1; stage <= method.stages(); ++stage) {
      equations_.diffuse({start, after(stage - 1), after(stage), Legendre::latest(stage),
                          method.share() * dt, time});
      if (stage > 1) {
        add_past_stages(start, after(1), after(stage - 2), stage, after(stage));
      }
      equations_.complete(after(stage));
      if (stage < method.stages()) {
        prepare(after(stage), time);
      }
    }
    std::swap(domain.state(), after(method.stages()));
    const bool sound = floor_energy(domain.state(), settings_->layout.magnetic, domain, counters);
    prepare(domain.state(), time);
    return sound;
  }

  const Settings* settings_;
  Equations equations_;
  Fields scratch_;
  std::vector<Fields> registers_;
  double prepared_time_ = 0;
};

}  // namespace

std::unique_ptr<Stepper> make_general_stepper(const Settings& settings, Domain& domain) {
  return std::make_unique<GeneralStepper>(settings, domain);
}

double general_stepper_bytes(const Settings& settings, const Block& block) {
  return (register_count(settings) * settings.layout.count() + 1.0) * sizeof(double) *
             static_cast<double>(block.allocated().size()) +
         Equations::bytes(settings, block);
}

}  // namespace lodestone::mhd::detail
