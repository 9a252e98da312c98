#include <fmt/format.h>

#include <lodestone/seismic.hpp>

#include "bench.hpp"

namespace bench {
namespace {

constexpr double spacing = 0.1;  // km

/// An earthquake under a soft layer, with three mechanisms and a PML. The medium is stored and read
/// cell by cell, as any other would be.
lodestone::Input layered_earth(const Options& options) {
  const int n = options.cells_or(128, 512);
  const int depth = options.cells ? n : options.cells_or(96, 400);
  const int absorber = std::min(20, n / 4);
  lodestone::Input input;
  input.add_defaults(fmt::format("mesh.cells = [{0}, {0}, {1}]", n, depth));
  for (const std::string& assignment : options.overrides) {
    input.set(assignment);
  }
  const auto cells = input.section("mesh").require<lodestone::Index>("cells");
  const lodestone::Vec3 size{spacing * cells.x, spacing * cells.y, spacing * cells.z};
  const double air = spacing * absorber;
  input.add_defaults(fmt::format(R"(
      mesh = {{ lower = [0, 0, {}], upper = [{}, {}, {}] }}
      time = {{ dt = 0.0075, end = 750 }}
      absorber.cells = {}
      medium = {{ model = "layers", rows = ["0 2.6 4 2 120 40", "1 2.7 6 3.464 155.9 69.3"] }}
      source.rows = ["{} {} {} 0 1 1e18 0.3 -0.5 0.2 0.4 0.6 0.7"]
      output.enabled = false)",
                                 -air, size.x, size.y, size.z - air, absorber, size.x / 2,
                                 size.y / 2, size.z / 2 - air));
  if (input.section("output").get("io_ranks", 0) > 0) {
    input.section("output").reject("io_ranks", "the benchmarks time every rank, so leave it out");
  }
  return input;
}

}  // namespace

Report seismic(const Options& options) {
  const lodestone::Input input = layered_earth(options);
  std::optional<lodestone::Simulation> run;
  const double bytes = bytes_allocated_by([&] {
    run.emplace(input, lodestone::seismic::solver(), lodestone::RunOptions{.log = nullptr});
  });
  const lodestone::Mesh& mesh = run->domain().mesh();
  std::vector<double> rates = sample_rates(options, [&] {
    if (run->finished()) {
      throw lodestone::InputError("the run ended while it was being timed; raise time.end");
    }
    run->step();
  });
  const double seconds = 1 / median(rates);
  for (double& rate : rates) {
    rate *= mesh.cell_count();
  }
  Report report;
  report.add("cells", fmt::format("{}x{}x{}", mesh.cells.x, mesh.cells.y, mesh.cells.z));
  report.add("precision", input.section("seismic").get("precision", 32));
  report.add_samples("cell_steps_per_second", rates);
  report.add("seconds_per_step", seconds);
  report.add("bytes_per_cell", bytes / mesh.cell_count());
  report.add("steps", static_cast<double>(run->steps()));
  return report;
}

}  // namespace bench
