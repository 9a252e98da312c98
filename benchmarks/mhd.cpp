#include <fmt/format.h>

#include <lodestone/mhd.hpp>

#include "bench.hpp"

namespace bench {
namespace {

Report time_steps(const Options& options, const std::string& reconstruction,
                  const std::string& integrator) {
  const lodestone::Input input =
      vortex(options, options.cells_or(96, 256),
             {"output.enabled=false", "mhd.reconstruction=" + reconstruction,
              "time.integrator=" + integrator});
  Report report;
  TimedRun(input, lodestone::mhd::solver()).measure(options, report);
  return report;
}

}  // namespace

lodestone::Input vortex(const Options& options, int cells, std::vector<std::string> settings) {
  settings.emplace_back("problem.name=orszag_tang_3d");
  settings.push_back(fmt::format("mesh.cells=[{0},{0},{0}]", cells));
  return endless_run(options, settings);
}

Report mhd_plm(const Options& options) { return time_steps(options, "plm", "rk2"); }
Report mhd_wenoz(const Options& options) { return time_steps(options, "wenoz", "rk3"); }

}  // namespace bench
