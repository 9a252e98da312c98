#include "stepper.hpp"

#include <cmath>

#include "positivity.hpp"
#include "start.hpp"
#include "time_step.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Fixed boundaries take their values from the problem, on a restart too.
const Fields& with_initial_values(const Settings& settings, Domain& domain, const Fields& spare) {
  if (settings.has_fixed_boundary()) {
    sample_problem(settings, domain, spare);
  }
  return spare;
}

}  // namespace

Stepper::Stepper(const Settings& settings, Domain& domain)
    : settings_(&settings),
      registers_{domain.make_fields("lodestone::mhd::register", state_count),
                 domain.make_fields("lodestone::mhd::register", state_count)},
      marks_(domain.make_fields("lodestone::mhd::marks", 1)),
      updater_(settings, domain.block()),
      boundaries_(settings, domain, with_initial_values(settings, domain, registers_[0])) {}

double Stepper::bytes(const Settings& settings, const Block& block) {
  return (2 * state_count + 1) * sizeof(double) * static_cast<double>(block.allocated().size()) +
         Updater::bytes(settings, block) + Boundaries::bytes(settings, block);
}

double Stepper::assess(const Domain& domain, double time) const {
  return assess(domain, domain.state(), time);
}

double Stepper::assess(const Domain& domain, const Fields& u, double time) const {
  const double dt = stable_time_step(*settings_, domain, u, time, updater_.alarm());
  if (std::isnan(dt)) {
    Kokkos::deep_copy(updater_.alarm(), 0);
  }
  return dt;
}

Fields& Stepper::run_stages(Domain& domain, double time, double dt, Counters& counters) {
  Fields* latest = &domain.state();
  for (std::size_t n = 0; n < settings_->stages.size(); ++n) {
    const auto [weight, start] = settings_->stages[n];
    Fields& out = registers_.at(n % 2);
    const Stage stage{domain.state(), *latest, out, weight, dt, time + start * dt};
    domain.fill_ghosts_during(
        stage.in, [&](const Range& cells) { updater_.update(stage, cells); },
        [&](const Wall& wall) { boundaries_.complete(wall, stage.in, stage.time); });
    latest = &out;
    if (careful_ && !restore_positivity(stage, updater_, marks_, domain, counters)) {
      break;
    }
  }
  return *latest;
}

double Stepper::advance(Domain& domain, double time, double dt, Counters& counters) {
  const std::int64_t mended_before = counters[first_order_counter];
  Fields* result = &run_stages(domain, time, dt, counters);
  double next_dt = assess(domain, *result, time + dt);
  if (std::isnan(next_dt) && !careful_) {
    careful_ = true;
    result = &run_stages(domain, time, dt, counters);
    next_dt = assess(domain, *result, time + dt);
  }
  careful_ = counters[first_order_counter] > mended_before;
  std::swap(domain.state(), *result);
  return next_dt;
}

}  // namespace lodestone::mhd::detail
