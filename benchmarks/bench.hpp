#pragma once

#include <functional>
#include <lodestone/simulation.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report.hpp"

namespace bench {

struct Options {
  std::optional<int> cells;  ///< along each edge of a cube
  int repeats = 7;
  double seconds = 0.5;  ///< the least that one repeat lasts
  std::vector<std::string> overrides;
  lodestone::Communicator ranks;
  bool weak = false;  ///< whether the mesh grows with the ranks

  int cells_or(int on_cpu, int on_gpu) const;
  /// How many cubes the mesh has along each axis, if it may grow along the first `axes`.
  lodestone::Index copies(int axes) const;
};

using Benchmark = Report (*)(const Options&);

/// Wall time of `calls` calls, on the slowest rank, once the device has finished.
double seconds_for(const Options& options, int calls, const std::function<void()>& work);

/// Calls per second in each repeat, after a warm-up.
std::vector<double> sample_rates(const Options& options, const std::function<void()>& work);

/// The bytes that `work` leaves allocated where kernels run, over all ranks.
double bytes_allocated_by(const Options& options, const std::function<void()>& work);

enum class Labels : std::uint8_t { regions, kernels };

/// This rank's wall time under each label that has the prefix, less that of such labels inside it.
std::map<std::string, double> seconds_by_label(Labels labels, const std::string& prefix,
                                               const std::function<void()>& work);

/// A run that does not end by itself, with these settings and then the user's.
lodestone::Input endless_run(const Options& options, const std::vector<std::string>& settings);

/// An endless run of the three-dimensional Orszag-Tang vortex.
lodestone::Input vortex(const Options& options, int cells, std::vector<std::string> settings);

/// A simulation whose steps are timed.
class TimedRun {
 public:
  TimedRun(const Options& options, const lodestone::Input& input,
           const lodestone::SolverFactory& solver);

  void step();
  double time() const { return run_->time(); }
  lodestone::Simulation& simulation() { return *run_; }
  lodestone::Domain& domain() { return run_->domain(); }

  /// Reports the rate and the memory, and returns the wall time of one step.
  double measure(const Options& options, Report& report);

 private:
  std::optional<lodestone::Simulation> run_;
  double bytes_;
};

Report machine();

/// The benchmark on 1, 2, 4 and so on up to all ranks.
Report scale(Benchmark benchmark, const Options& options);

Report stream(const Options& options);
Report mhd_plm(const Options& options);
Report mhd_wenoz(const Options& options);
Report mhd_plm_small(const Options& options);
Report mhd_wenoz_small(const Options& options);
Report mhd_plm_32(const Options& options);
Report mhd_wenoz_32(const Options& options);
Report mhd_blocks(const Options& options);
Report mhd_static(const Options& options);
Report mhd_adaptive(const Options& options);
Report mhd_options(const Options& options);
Report mhd_physics(const Options& options);
Report mhd_formulas(const Options& options);
Report mhd_planet(const Options& options);
Report mhd_disc(const Options& options);
Report mhd_dust(const Options& options);
Report halo(const Options& options);
Report cloud(const Options& options);
Report solar(const Options& options);
Report solar_four_bin(const Options& options);
Report seismic(const Options& options);
Report aero(const Options& options);
Report aero_air(const Options& options);
Report dispatch(const Options& options);
Report io(const Options& options);

}  // namespace bench
