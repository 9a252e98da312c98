#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "lodestone/simulation.hpp"
#include "run/log.hpp"
#include "run/output_folder.hpp"
#include "run/outputs.hpp"
#include "run/phase.hpp"
#include "run/plan.hpp"
#include "run/regridder.hpp"

namespace lodestone::detail {

/// The time that stands for no wish of the caller's about where a step should end.
inline constexpr double no_landing = std::numeric_limits<double>::infinity();

/// The run loop of one compute rank.
class Loop {
 public:
  /// `started` has run since the launch, for the wall-time limit.
  Loop(const Plan& plan, const IoGroups& groups, FolderLock& lock, const RunOptions& options,
       Stopwatch started);

  void step(double until);
  void stop();
  void state_changed();
  void checkpoint();
  void flush();

  bool finished() const { return finished_; }
  const Clock& clock() const { return clock_; }
  Domain& domain() { return domain_; }

 private:
  void set_state();
  /// Why a restart has nothing to do; empty if it has.
  std::string reason_to_rest();
  /// Throws an InputError if the first step is too short ever to reach time.end.
  void refuse_endless_run();
  void begin();
  /// Writes the first outputs, unless that is done, and ends a run that has no step to take.
  void begin_outputs();
  void advance(double until);
  /// A fixed step, which never lands short.
  void advance_by(double dt);
  /// Lets a refined mesh follow the last step. If it cannot, returns why.
  std::string regrid();
  /// Ends a sound run that lacks the memory to go on, with a checkpoint.
  [[noreturn]] void stop_for(const std::string& shortage);
  /// Agrees on the next step and on whether to stop early, and throws if the state is unsound.
  void assess();
  /// Throws if the stable step has collapsed.
  void require_usable_step();
  /// Ends the run, and names the cell to blame for `symptom`.
  [[noreturn]] void fail(const std::string& symptom);
  [[noreturn]] void fail_with(const std::string& cause);
  /// Whether no later launch would have a step to take.
  bool at_end() const;
  /// Whether the run stops for a signal or the clock, short of where its input tells it to.
  bool is_interrupted() const;
  /// Why the run is over; empty while it goes on.
  std::string reason_to_stop() const;
  void finish();
  void write_last_files();

  const Plan* plan_;
  std::function<bool()> stop_requested_;
  bool only_files_;
  Stopwatch started_;
  MemoryNeed memory_;
  OutputFolder folder_;
  Domain domain_;
  std::optional<Regridder> regridder_;
  Outputs outputs_;
  Log log_;
  PhaseTimes times_;
  Clock clock_;
  double stable_dt_ = 0;
  std::optional<double> shortest_dt_;
  double longest_step_seconds_ = 0;
  bool outputs_begun_ = false;
  bool ended_by_caller_ = false;
  bool stop_signalled_ = false;
  bool out_of_time_ = false;
  bool cut_short_ = false;  ///< the last step was shortened for time.end alone
  bool finished_ = false;
};

}  // namespace lodestone::detail
