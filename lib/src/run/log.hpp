#pragma once

#include <ostream>
#include <string>

#include "run/outputs.hpp"
#include "run/phase.hpp"

namespace lodestone::detail {

/// What a run tells its user. Silent without a stream.
class Log {
 public:
  Log(std::ostream* stream, const Plan& plan) : stream_(stream), plan_(&plan) {}

  void line(const std::string& text) const;
  void opening(const Domain& domain, const Outputs& outputs, const MemoryNeed& memory) const;
  /// Starts the clock that rates are measured by.
  void begin(const Clock& clock);
  /// Counts a step of this many cells towards the rate.
  void count_step(double cells) {
    cells_ = cells;
    cell_steps_ += cells;
  }
  /// A progress line, after the first and `last` steps and at the interval that the input sets.
  void progress(const Clock& clock, bool last);
  void closing(const Clock& clock, const std::string& reason, const PhaseTimes& times) const;

 private:
  std::ostream* stream_;
  const Plan* plan_;
  Clock first_;
  Clock reported_;
  Stopwatch since_report_;
  double cells_ = 0;
  double cell_steps_ = 0;  ///< since the last report
};

}  // namespace lodestone::detail
