#include "run/loop.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "grid/block_mesh.hpp"
#include "run/faults.hpp"
#include "run/folder_survey.hpp"
#include "run/restore.hpp"

namespace lodestone::detail {
namespace {

/// Without time.min_dt, a step this much shorter than the first has collapsed.
constexpr double collapse_ratio = 1e-6;

/// More steps than this would take years on any machine.
constexpr double most_steps = 1e13;
/// A time.end this late, far beyond the age of the universe in seconds, stands for no end at all.
constexpr double open_end = 1e20;

/// Refuses a grid that is too large, before it is allocated.
MemoryNeed admit(const Plan& plan, const Communicator& ranks) {
  const MemoryNeed need = memory_for(plan, plan.block_of(ranks.rank()));
  if (const std::string shortage = find_memory_shortage(need, ranks); !shortage.empty()) {
    plan.keys.section("mesh").reject("cells", shortage + memory_remedy(plan));
  }
  return need;
}

/// A new run on many blocks begins with the root level alone.
Domain first_domain(const Plan& plan, const Communicator& ranks) {
  const int ghosts = plan.declaration.ghosts;
  if (!plan.refinement) {
    return {plan.mesh, ranks, ghosts, plan.saved_fields(), plan.granule(), plan.device_pointers};
  }
  return {plan.mesh,
          ranks,
          ghosts,
          plan.saved_fields(),
          plan.resumed ? *plan.first_tree : Tree(plan.mesh, plan.refinement->block),
          plan.device_pointers};
}

/// Collective. Within one node the cores copy the messages themselves, so no work can hide them,
/// and sweeping the rims apart would only repeat some.
bool overlap_pays(const Communicator& ranks) {
  return on_gpu || ranks.node().size() < ranks.size();
}

}  // namespace

Loop::Loop(const Plan& plan, const IoGroups& groups, FolderLock& lock, const RunOptions& options,
           Stopwatch started)
    : plan_(&plan),
      stop_requested_(options.stop_requested),
      only_files_(options.only_files),
      started_(started),
      memory_(admit(plan, groups.peers())),
      folder_(plan, groups.peers(), lock),
      domain_(first_domain(plan, groups.peers())),
      outputs_(plan, domain_, groups),
      log_(groups.peers().rank() == 0 ? options.log : nullptr, plan),
      times_{{"set-up", started.seconds()}},
      shortest_dt_(plan.time.min_dt) {
  log_.opening(domain_, outputs_, memory_);
  if (!plan.overlap.value_or(overlap_pays(domain_.communicator()))) {
    domain_.stop_overlapping();
  }
  set_state();
  if (const std::string reason = reason_to_rest(); !reason.empty()) {
    log_.line("nothing to do: " + reason);
    finished_ = true;
    folder_.release();
    return;
  }
  refuse_endless_run();
  begin();
  if (!options.defer_first_outputs || plan.resumed) {
    begin_outputs();
  }
}

void Loop::set_state() {
  const Phase phase("set-up", &times_);
  Solver& solver = *plan_->solver;
  const Counters first_counters = solver.counters();
  const Scalars first_scalars = solver.scalars();
  solver.allocate(domain_);
  if (const auto& checkpoint = plan_->resumed) {
    restore(*plan_, domain_);
    clock_ = {checkpoint->stamp.time, checkpoint->stamp.step};
  } else {
    solver.initialize(domain_);
  }
  solver.state_changed(domain_, clock_.time);
  if (plan_->refinement) {
    Regridder& regridder = regridder_.emplace(*plan_, domain_);
    if (!plan_->resumed) {
      regridder.refine_start(first_counters, first_scalars);
    }
    log_.line("at the start: " + describe_blocks(domain_.blocks().tree()));
  }
  if (const std::string complaint = domain_.communicator().first_nonempty(
          plan_->formula_watch->complaint(OnBadValue::fail, plan_->mesh));
      !complaint.empty()) {
    throw InputError(complaint);
  }
  plan_->columns.refuse_taken_names(domain_, solver);
  for (const std::string& remark : solver.remarks()) {
    log_.line(remark);
  }
}

std::string Loop::reason_to_rest() {
  if (plan_->resumed && !reason_to_stop().empty()) {
    if (!plan_->physics_changes.empty() && !is_interrupted()) {
      plan_->keys.section("").reject(
          plan_->physics_changes.front().key,
          fmt::format("the checkpoint has already {}, so this change would have no effect; let the "
                      "run go further, or start a new one in another output.directory",
                      reason_to_stop()));
    }
    return "the checkpoint has already " + reason_to_stop();
  }
  // The last checkpoint of a finished run lies before a shortened last step, or it kept none.
  const bool one_step_short = plan_->resumed && !plan_->declaration.fixed_dt &&
                              plan_->output.checkpoints == Checkpoints::always;
  if (!folder_.shows_finished() || !(only_files_ || one_step_short)) {
    return "";
  }
  if (!only_files_) {  // the caller may want the final state
    assess();
    advance(no_landing);
    regrid();
  }
  return "the run has already reached its end";
}

void Loop::refuse_endless_run() {
  const TimeSettings& time = plan_->time;
  if (!only_files_ || time.max_steps || time.wall_limit || time.end >= open_end) {
    return;
  }
  const double stable = plan_->solver->max_time_step(domain_);
  // A state that is not finite is reported later, with its cell.
  const double own = std::isnan(stable) ? time.end : std::min(stable, time.max_dt.value_or(stable));
  const double dt =
      plan_->declaration.fixed_dt.value_or(domain_.communicator().reduce(own, Reduction::min));
  if (dt > 0 && time.end - clock_.time > most_steps * dt) {
    plan_->keys.section("time").reject(
        "end", fmt::format("with steps of {:.3e} the run could never get there; look for the key "
                           "that makes them so short, or set time.max_steps",
                           dt));
  }
}

void Loop::begin() {
  const Phase phase("set-up", &times_);
  log_.line(folder_.prepare());
  assess();
}

void Loop::begin_outputs() {
  if (finished_ || std::exchange(outputs_begun_, true)) {
    return;
  }
  {
    const Phase phase("set-up", &times_);
    outputs_.write_first(clock_);
    log_.begin(clock_);
  }
  if (!reason_to_stop().empty()) {
    finish();
  }
}

void Loop::stop() {
  if (finished_) {
    return;
  }
  ended_by_caller_ = true;
  if (outputs_begun_) {
    finish();
  } else {  // a run that never began has no files to complete
    finished_ = true;
    folder_.release();
  }
}

void Loop::step(double until) {
  if (!(until > clock_.time)) {
    throw std::invalid_argument(
        fmt::format("a step from time {} cannot end at {}", clock_.time, until));
  }
  begin_outputs();
  if (finished_) {
    return;
  }
  {
    const Stopwatch watch;
    const Phase phase("stepping", &times_);
    const double before = clock_.time;
    if (const auto dt = plan_->declaration.fixed_dt) {
      advance_by(*dt);
    } else {
      advance(until);
    }
    log_.count_step(domain_.cell_count());
    assess();
    const std::string shortage = regrid();
    outputs_.write_due(before, clock_);
    if (!shortage.empty() && !at_end()) {
      stop_for(shortage);
    }
    if (reason_to_stop().empty() && plan_->output.checkpoint.falls_in(before, clock_.time)) {
      outputs_.write_checkpoint(clock_);
    }
    outputs_.poll();
    folder_.poll();
    log_.progress(clock_, !reason_to_stop().empty());
    longest_step_seconds_ = std::max(longest_step_seconds_, watch.seconds());
  }
  if (!reason_to_stop().empty()) {
    finish();
  }
}

void Loop::advance(double until) {
  const double snapshot = outputs_.next_landing(clock_.time);
  const double landing = std::min({snapshot, plan_->time.end, until});
  while (true) {
    const double dt = std::min(stable_dt_, plan_->time.max_dt.value_or(stable_dt_));
    // Round-off in the sum of many equal steps must not leave a sliver of a step.
    const bool lands = clock_.time + dt * (1 + 1e-6) >= landing;
    // A longer run would not take this shortened step, so it must resume from the state before it.
    cut_short_ = lands && landing == plan_->time.end && landing < snapshot;
    if (cut_short_ && plan_->output.checkpoints == Checkpoints::always) {
      outputs_.write_checkpoint(clock_);
    }
    clock_.dt = lands ? landing - clock_.time : dt;
    plan_->solver->advance(domain_, clock_.time, clock_.dt);
    const std::optional<double> shorter = plan_->solver->shorter_step();
    if (!shorter) {
      clock_.time = lands ? landing : clock_.time + clock_.dt;
      ++clock_.step;
      return;
    }
    stable_dt_ = *shorter;
    require_usable_step();
  }
}

void Loop::advance_by(double dt) {
  clock_.dt = dt;
  plan_->solver->advance(domain_, clock_.time, dt);
  const double time = as_typed(static_cast<double>(++clock_.step) * dt);
  clock_.time = std::abs(time - plan_->time.end) <= 1e-6 * dt ? plan_->time.end : time;
}

std::string Loop::regrid() {
  if (!regridder_) {
    return "";
  }
  const Regridder::Outcome outcome = regridder_->adapt(clock_.step, clock_.time);
  if (outcome.changed) {
    assess();
  }
  return outcome.shortage;
}

void Loop::stop_for(const std::string& shortage) {
  finished_ = true;
  outputs_.write_checkpoint(clock_);
  outputs_.flush();
  folder_.record_stop(describe_stop(clock_.step, true), "");
  folder_.release();
  const bool resumable = plan_->output.checkpoints != Checkpoints::never;
  throw RunError(
      fmt::format("step {}, time {}: {}{}", clock_.step, clock_.time, shortage,
                  resumable ? "; a checkpoint is written, and --restart auto resumes it" : ""));
}

void Loop::assess() {
  const double dt = plan_->solver->max_time_step(domain_);
  const bool sound =
      !std::isnan(dt) && (plan_->declaration.detects_faults || !find_non_finite(domain_));
  const auto& limit = plan_->time.wall_limit;
  const bool time_remains = !limit || started_.seconds() + longest_step_seconds_ < *limit;
  std::string breakdown = plan_->solver->breakdown(domain_);
  if (breakdown.empty()) {
    breakdown = plan_->formula_watch->complaint(OnBadValue::fail, plan_->mesh);
  }
  std::array<double, 5> votes{sound ? dt : 0, sound ? 1.0 : 0,
                              stop_requested_ && stop_requested_() ? 0 : 1.0,
                              time_remains ? 1.0 : 0, breakdown.empty() ? 1.0 : 0};
  domain_.communicator().reduce(votes, Reduction::min);
  stable_dt_ = votes[0];
  stop_signalled_ = votes[2] == 0;
  out_of_time_ = votes[3] == 0;
  if (votes[1] == 0) {
    fail("the state is no longer valid");
  }
  if (votes[4] == 0) {
    fail_with(domain_.communicator().first_nonempty(breakdown));
  }
  require_usable_step();
}

void Loop::require_usable_step() {
  if (!shortest_dt_ && std::isfinite(stable_dt_)) {
    shortest_dt_ = collapse_ratio * std::min(stable_dt_, plan_->time.end);
  }
  if (stable_dt_ < shortest_dt_.value_or(0) || clock_.time + stable_dt_ <= clock_.time) {
    fail(fmt::format("the time step has collapsed to {:.3e} (time.min_dt is {:.3e})", stable_dt_,
                     shortest_dt_.value_or(0)));
  }
}

void Loop::fail(const std::string& symptom) {
  const std::string fault = locate_fault(domain_, *plan_->solver);
  fail_with(fault.empty() ? symptom : symptom + ": " + fault);
}

void Loop::fail_with(const std::string& cause) {
  finished_ = true;
  std::string message = fmt::format("step {}, time {}: {}", clock_.step, clock_.time, cause);
  try {
    message += "; the state is in " + outputs_.write_dump(clock_).string();
  } catch (const std::runtime_error& error) {
    message += fmt::format("; and {}", error.what());
  }
  folder_.release();
  throw RunError(message);
}

bool Loop::at_end() const { return clock_.time >= plan_->time.end || plan_->solver->is_steady(); }

std::string Loop::reason_to_stop() const {
  if (clock_.time >= plan_->time.end) {
    return "reached time.end";
  }
  if (plan_->solver->is_steady()) {
    return "reached a steady state";
  }
  if (plan_->time.max_steps && clock_.step >= *plan_->time.max_steps) {
    return "reached time.max_steps";
  }
  if (ended_by_caller_) {
    return "reached the end that its caller chose";
  }
  return stop_signalled_ ? "stopped on request"
                         : (out_of_time_ ? "stopped for time.wall_limit" : "");
}

bool Loop::is_interrupted() const { return !reason_to_stop().starts_with("reached"); }

void Loop::write_last_files() {
  const Phase phase("stepping", &times_);
  if (!is_interrupted()) {
    outputs_.write_history(clock_);
    outputs_.write_last_snapshots(clock_);
  }
  // Before the checkpoint, since a restart from that may find nothing left to do.
  plan_->solver->finish(domain_);
  domain_.communicator().barrier();
  if (!cut_short_ && !(at_end() && plan_->output.checkpoints == Checkpoints::if_unfinished)) {
    outputs_.write_checkpoint(clock_);
  }
  outputs_.flush();
  folder_.record_stop(describe_stop(clock_.step, is_interrupted()),
                      at_end() ? finish_mark(*plan_, outputs_.last_checkpoint_step()) : "");
  folder_.release();
}

void Loop::finish() {
  finished_ = true;
  write_last_files();
  log_.closing(clock_, reason_to_stop(), times_);
  const bool unfinished = only_files_ && is_interrupted();
  const bool resumable = plan_->output.checkpoints != Checkpoints::never;
  if (unfinished && resumable) {
    log_.line("the run is unfinished; --restart auto resumes it");
  }
  if (const std::string complaint = domain_.communicator().first_nonempty(
          plan_->formula_watch->complaint(OnBadValue::warn, plan_->mesh));
      !complaint.empty()) {
    log_.line("warning: " + complaint);
  }
  for (const std::string& doubt : plan_->solver->doubts(domain_)) {
    log_.line("warning: " + doubt);
  }
  if (unfinished && !resumable && stop_signalled_) {
    throw RunError(
        fmt::format("stopped at time {}, before time.end, and without a checkpoint to resume from; "
                    "the results are incomplete",
                    clock_.time));
  }
}

void Loop::state_changed() {
  const Phase phase("stepping", &times_);
  plan_->solver->state_changed(domain_, clock_.time);
  outputs_.forget_checkpoint();
  assess();
}

void Loop::checkpoint() {
  begin_outputs();
  const Phase phase("checkpoints", &times_);
  outputs_.write_checkpoint(clock_);
}

void Loop::flush() {
  const Phase phase("waiting for files", &times_);
  outputs_.flush();
}

}  // namespace lodestone::detail
