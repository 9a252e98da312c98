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
  const int depth = options.cells_or(96, 400);
  const lodestone::Index boxes = options.copies(2);
  lodestone::Input input =
      endless_run(options, {fmt::format("mesh.cells=[{},{},{}]", n * boxes.x, n * boxes.y, depth),
                            "output.enabled=false", "time.end=750"});
  const auto cells = input.section("mesh").require<lodestone::Index>("cells");
  const lodestone::Vec3 size{spacing * cells.x, spacing * cells.y, spacing * cells.z};
  const int absorber = std::min(20, n / 4);
  const double air = spacing * absorber;
  input.add_defaults(fmt::format(R"(
      mesh = {{ lower = [0, 0, {}], upper = [{}, {}, {}] }}
      time.dt = 0.0075
      absorber.cells = {}
      medium = {{ model = "layers", rows = ["0 2.6 4 2 120 40", "1 2.7 6 3.464 155.9 69.3"] }}
      )",
                                 -air, size.x, size.y, size.z - air, absorber));
  if (!input.section("source").has("file")) {
    input.add_defaults(fmt::format("source.rows = ['{} {} {} 0 1 1e18 0.3 -0.5 0.2 0.4 0.6 0.7']",
                                   size.x / 2, size.y / 2, size.z / 2 - air));
  }
  return input;
}

}  // namespace

Report seismic(const Options& options) {
  const lodestone::Input input = layered_earth(options);
  Report report;
  const double seconds =
      TimedRun(options, input, lodestone::seismic::solver()).measure(options, report);
  report.add("seconds_per_step", seconds);
  const int bits = lodestone::read_precision(input.section("seismic"), 32);
  // Each half step reads and writes its own fields, and reads the other's and the material. The
  // PML's cells are counted as elastic ones, without their memory.
  const auto cells = input.section("mesh").require<lodestone::Index>("cells");
  const double layer = input.section("absorber").require<int>("cells");
  const double inner =
      (1 - 2 * layer / cells.x) * (1 - 2 * layer / cells.y) * (1 - layer / cells.z);
  const int mechanisms = input.section("attenuation").get("mechanisms", 3);
  const double attenuation = mechanisms > 0 ? inner * (12 * mechanisms + 2) : 0;
  report.add("least_traffic_per_cell_step", (30 + attenuation) * bits / 8);
  report.add("precision", bits);
  return report;
}

}  // namespace bench
