// Timing the step of a whole simulation.

#include <cmath>

#include "bench.hpp"

namespace bench {

lodestone::Input endless_run(const Options& options, const std::vector<std::string>& settings) {
  lodestone::Input input;
  input.set("time.end=1e30");
  input.set("time.max_steps=1e9");
  for (const auto* assignments : {&settings, &options.overrides}) {
    for (const std::string& assignment : *assignments) {
      input.set(assignment);
    }
  }
  if (input.section("output").get("io_ranks", 0) > 0) {
    input.section("output").reject("io_ranks", "the benchmarks time every rank, so leave it out");
  }
  return input;
}

TimedRun::TimedRun(const Options& options, const lodestone::Input& input,
                   const lodestone::SolverFactory& solver)
    : bytes_(bytes_allocated_by(options, [&] {
        run_.emplace(input, solver,
                     lodestone::RunOptions{.communicator = options.ranks.handle(), .log = nullptr});
      })) {}

void TimedRun::step() {
  if (run_->finished()) {
    throw lodestone::InputError(
        "the run ended while it was being timed; remove the override that ends it");
  }
  run_->step();
}

double TimedRun::measure(const Options& options, Report& report) {
  std::vector<double> rates = sample_rates(options, [&] { step(); });
  const double step_seconds = 1 / median(rates);
  const double cells = run_->domain().cell_count();
  for (double& rate : rates) {
    rate *= cells;
  }
  report.add("cells", std::cbrt(cells));
  report.add_samples("cell_steps_per_second", rates);
  report.add("bytes_per_cell", bytes_ / cells);
  report.add("steps", static_cast<double>(run_->steps()));
  return step_seconds;
}

}  // namespace bench
