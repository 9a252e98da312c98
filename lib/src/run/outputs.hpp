#pragma once

#include <memory>
#include <optional>

#include "io/writer.hpp"
#include "run/memory.hpp"
#include "run/plan.hpp"
#include "run/stager.hpp"

namespace lodestone::detail {

/// Where a run stands.
struct Clock {
  double time = 0;
  std::int64_t step = 0;
  double dt = 0;  ///< of the last step
};

/// Decides when each file is due and what it is called. All calls are collective.
class Outputs {
 public:
  Outputs(const Plan& plan, const Domain& domain, const IoGroups& groups);

  /// How files are written, for the log.
  const char* method() const { return method_; }

  /// The next snapshot time after `time`, on which a step must land; the end if there are none.
  double next_landing(double time) const;

  /// Writes what a new or resumed run needs before its first step.
  void write_first(const Clock& clock);
  /// What fell due in the step from `before` to `clock.time`.
  void write_due(double before, const Clock& clock);
  /// The snapshots of a finished run that are not on their schedule, which a resumed run replaces,
  /// and the last rows of its profiles and spectra.
  void write_last_snapshots(const Clock& clock);
  /// These two write nothing if they have written this step before.
  void write_history(const Clock& clock);
  void write_checkpoint(const Clock& clock);
  /// Writes every field for a failed run, at once, and returns the file.
  std::filesystem::path write_dump(const Clock& clock);

  /// The state has changed without a step, so the last checkpoint no longer holds it.
  void forget_checkpoint() { checkpoint_step_.reset(); }
  std::optional<std::int64_t> last_checkpoint_step() const { return checkpoint_step_; }
  void poll() { writer_->poll(); }
  void flush();

 private:
  Stamp stamp(const Clock& clock) const;
  void write_snapshot(const Series& series, const Clock& clock);
  /// The profiles and spectra that have fallen due since `before`, or else all, once in each step.
  void write_summaries(const Clock& clock, std::optional<double> before = std::nullopt);
  void wait_for_other_ranks();

  const Plan* plan_;
  const Domain* domain_;
  Staging staging_;
  Kokkos::View<double*, PinnedSpace> memory_;
  Stager stager_;
  const char* method_ = "in the step loop";
  std::unique_ptr<Writer> writer_;
  Counts next_index_;
  Counts snapshot_step_;
  Counts summary_step_;
  std::optional<std::int64_t> checkpoint_step_;
  std::optional<std::int64_t> history_step_;
};

}  // namespace lodestone::detail
