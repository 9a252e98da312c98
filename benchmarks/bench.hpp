#pragma once

#include <functional>
#include <lodestone/simulation.hpp>
#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Options {
  std::optional<int> cells;  ///< along each edge of a cube
  int repeats = 7;
  double seconds = 0.5;  ///< the least that one repeat lasts
  std::vector<std::string> overrides;

  int cells_or(int on_cpu, int on_gpu) const;
};

/// Named results, in order.
class Report {
 public:
  void add(const std::string& name, double value);
  void add(const std::string& name, const std::string& word);
  /// Adds the median of `samples` as `name`, and `spread`: their range over their median.
  void add_samples(const std::string& name, const std::vector<double>& samples);
  void append(const Report& other);

  std::string json() const;
  std::string table() const;

 private:
  std::vector<std::pair<std::string, std::string>> entries_;  ///< values as JSON
};

double median(std::vector<double> samples);

/// Wall time of `calls` calls, on the slowest rank, once the device has finished.
double seconds_for(int calls, const std::function<void()>& work);

/// Calls per second in each repeat, after a warm-up.
std::vector<double> sample_rates(const Options& options, const std::function<void()>& work);

/// The bytes that `work` leaves allocated where kernels run, over all ranks.
double bytes_allocated_by(const std::function<void()>& work);

/// A run that does not end by itself, with these settings and then the user's.
lodestone::Input endless_run(const Options& options, const std::vector<std::string>& settings);

/// An endless run of the three-dimensional Orszag-Tang vortex.
lodestone::Input vortex(const Options& options, int cells, std::vector<std::string> settings);

/// A simulation whose steps are timed.
class TimedRun {
 public:
  TimedRun(const lodestone::Input& input, const lodestone::SolverFactory& solver);

  void step();
  double time() const { return run_->time(); }

  /// Reports the rate and the memory, and returns the wall time of one step.
  double measure(const Options& options, Report& report);

 private:
  std::optional<lodestone::Simulation> run_;
  double bytes_;
};

Report stream(const Options& options);
Report mhd_plm(const Options& options);
Report mhd_wenoz(const Options& options);
Report solar(const Options& options);
Report solar_four_bin(const Options& options);
Report seismic(const Options& options);
Report dispatch(const Options& options);
Report io(const Options& options);

}  // namespace bench
