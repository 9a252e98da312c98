#include <fmt/format.h>

#include <lodestone/mhd.hpp>

#include "bench.hpp"

namespace bench {
namespace {

Report time_steps(const Options& options, const std::string& reconstruction,
                  const std::string& integrator) {
  const int n = options.cells_or(96, 256);
  const lodestone::Input input =
      vortex(options, n,
             {"output.enabled=false", "time.end=1e30", "mhd.reconstruction=" + reconstruction,
              "time.integrator=" + integrator});
  std::optional<lodestone::Simulation> run;
  const double bytes = bytes_allocated_by(
      [&] { run.emplace(input, lodestone::mhd::solver(), lodestone::RunOptions{.log = nullptr}); });
  std::vector<double> rates = sample_rates(options, [&] {
    if (run->finished()) {
      throw lodestone::InputError(
          "the run ended while it was being timed; remove the override that ends it");
    }
    run->step();
  });
  const double cells = run->domain().mesh().cell_count();
  for (double& rate : rates) {
    rate *= cells;
  }
  Report report;
  report.add("cells", std::cbrt(cells));
  report.add_samples("cell_steps_per_second", rates);
  report.add("bytes_per_cell", bytes / cells);
  report.add("steps", static_cast<double>(run->steps()));
  return report;
}

}  // namespace

lodestone::Input vortex(const Options& options, int cells,
                        const std::vector<std::string>& settings) {
  lodestone::Input input;
  input.set("problem.name=orszag_tang_3d");
  input.set(fmt::format("mesh.cells=[{0},{0},{0}]", cells));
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

Report mhd_plm(const Options& options) { return time_steps(options, "plm", "rk2"); }
Report mhd_wenoz(const Options& options) { return time_steps(options, "wenoz", "rk3"); }

}  // namespace bench
