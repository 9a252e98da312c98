// What snapshots cost the step loop, and how well evolved data compresses.

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <lodestone/mhd.hpp>

#include "bench.hpp"
#include "scratch.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using lodestone::Simulation;
using Settings = std::vector<std::string>;

constexpr int snapshots_per_repeat = 4;

class IoBenchmark {
 public:
  explicit IoBenchmark(const Options& options)
      : options_(&options), cells_(options.cells_or(64, 128)) {}

  void measure_solver(Report& report) {
    TimedRun run(*options_, input({"output.enabled=false"}), lodestone::mhd::solver());
    run.step();
    dt_ = run.time();
    step_seconds_ = run.measure(*options_, report);
  }

  /// Spaces the snapshots so that writing them in the step loop takes about 40% of the run.
  void measure_cost(const std::string& name, const std::string& format, Report& report) const {
    const double write_seconds =
        seconds_with(format, false, 1) / snapshots_per_repeat - step_seconds_;
    const int spacing = std::max(static_cast<int>(1.5 * write_seconds / step_seconds_), 1);
    std::vector<double> shares;
    std::vector<double> costs;
    for (int repeat = 0; repeat < options_->repeats; ++repeat) {
      const double synchronous = seconds_with(format, false, spacing);
      const double none = seconds_with("output.enabled=false", false, spacing);
      shares.push_back(1 - none / synchronous);
      costs.push_back(seconds_with(format, true, spacing) / none - 1);
    }
    report.add(name + "_steps_per_snapshot", spacing);
    report.add(name + "_synchronous_share", median(shares));
    report.add(name + "_background_cost", median(costs));
  }

  /// Of the whole file at t = 0.5, against plain 64-bit values.
  void measure_ratios(Report& report) const {
    Simulation(input({"time.end=0.5", "output.series.lossless.compress=true",
                      "output.series.lossy.relative_error=1e-3"}),
               lodestone::mhd::solver(), quiet_)
        .run();
    const auto size = [&](const std::string& series) {
      return static_cast<double>(fs::file_size(scratch_.path() / (series + ".00001.h5")));
    };
    report.add("lossless_ratio", size("snapshot") / size("lossless"));
    report.add("ratio_at_relative_error_1e-3", size("snapshot") / size("lossy"));
    MPI_Barrier(MPI_COMM_WORLD);
  }

 private:
  lodestone::Input input(Settings settings) const {
    settings.insert(settings.begin(), {"output.checkpoints=false", "output.overwrite=true",
                                       "output.history_interval=1e30",
                                       "output.directory=" + scratch_.path().string()});
    return vortex(*options_, cells_, settings);
  }

  /// Times the steps of a steady run: from just after one snapshot is handed over to just after
  /// the last is.
  double seconds_with(const std::string& format, bool background, int spacing) const {
    Simulation run(input({format, fmt::format("output.background={}", background),
                          fmt::format("output.interval={:e}", (spacing - 0.5) * dt_)}),
                   lodestone::mhd::solver(), quiet_);
    return seconds_for(*options_, snapshots_per_repeat * spacing, [&] { run.step(); });
  }

  const Options* options_;
  int cells_;
  Scratch scratch_;
  lodestone::RunOptions quiet_{.log = nullptr};
  double dt_ = 0;
  double step_seconds_ = 0;
};

}  // namespace

Report io(const Options& options) {
  IoBenchmark benchmark(options);
  Report report;
  benchmark.measure_solver(report);
  benchmark.measure_cost("plain", "output.compress=false", report);
  benchmark.measure_cost("lossy", "output.relative_error=1e-3", report);
  benchmark.measure_ratios(report);
  return report;
}

}  // namespace bench
