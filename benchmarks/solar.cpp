#include <fmt/format.h>

#include <lodestone/solar.hpp>

#include "bench.hpp"

namespace bench {
namespace {

/// A box as deep as MURaM's sample, with its cells: half as wide again as they are high.
lodestone::Input granulation(const Options& options, const std::string& opacity) {
  lodestone::Input input =
      endless_run(options, {"output.enabled=false", "radiation.opacity=" + opacity});
  if (!input.section("problem").has("name")) {
    const int n = options.cells_or(64, 288);
    const lodestone::Index boxes = options.copies(2);
    input.add_defaults(
        fmt::format("mesh = {{ cells = [{}, {}, {}], upper = [{:e}, {:e}, 3.072e8] }}\n"
                    "bottom.pressure = 3e7",
                    n * boxes.x, n * boxes.y, n, 4.608e8 * boxes.x, 4.608e8 * boxes.y));
  }
  return input;
}

Report time_steps(const Options& options, const std::string& opacity) {
  TimedRun run(options, granulation(options, opacity), lodestone::solar::solver());
  Report report;
  run.measure(options, report);
  // Eight fields pass 11 times through the four stages, and twice through each diffusion sweep.
  report.add("least_traffic_per_cell_step", sizeof(double) * 8 * (11 + 6));
  const auto times = seconds_by_label(
      Labels::regions, "lodestone::solar::", [&] { seconds_for(options, 3, [&] { run.step(); }); });
  double total = 0;
  for (const auto& entry : times) {
    total += entry.second;
  }
  for (const auto& [routine, seconds] : times) {
    report.add(routine + "_share", seconds / total);
  }
  return report;
}

}  // namespace

Report solar(const Options& options) { return time_steps(options, "grey"); }
Report solar_four_bin(const Options& options) { return time_steps(options, "four_bin"); }

}  // namespace bench
