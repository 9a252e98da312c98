#include "run/loop.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "run/faults.hpp"
#include "run/output_folder.hpp"

namespace lodestone::detail {
namespace {

/// Without time.min_dt, a step this much shorter than the first has collapsed.
constexpr double collapse_ratio = 1e-6;

/// Makes the refusals that must come before the grid is allocated.
MemoryNeed admit(const Plan& plan, const Communicator& ranks) {
  const MemoryNeed need = memory_for(plan, plan.block_of(ranks.rank()));
  if (const std::string shortage = find_memory_shortage(need, ranks); !shortage.empty()) {
    plan.keys.section("mesh").reject("cells", shortage);
  }
  check_output_folder(plan, ranks);
  return need;
}

}  // namespace

Loop::Loop(const Plan& plan, const IoGroups& groups, const RunOptions& options, Stopwatch started)
    : plan_(&plan),
      stop_requested_(options.stop_requested),
      started_(started),
      memory_(admit(plan, groups.peers())),
      domain_(plan.mesh, groups.peers(), plan.declaration.ghosts, plan.saved_fields(),
              plan.granule()),
      outputs_(plan, domain_, groups),
      log_(groups.peers().rank() == 0 ? options.log : nullptr, plan),
      times_{{"set-up", started.seconds()}},
      shortest_dt_(plan.time.min_dt) {
  log_.opening(domain_, outputs_, memory_);
  set_state();
  if (plan.resumed && !reason_to_stop().empty()) {
    log_.line("nothing to do: the checkpoint has already " + reason_to_stop());
    finished_ = true;
    return;
  }
  begin();
  if (!reason_to_stop().empty()) {
    finish();
  }
}

void Loop::set_state() {
  const Phase phase("set-up", &times_);
  Solver& solver = *plan_->solver;
  solver.allocate(domain_);
  if (const auto& checkpoint = plan_->resumed) {
    for (int field = 0; const FieldInfo& info : domain_.saved()) {
      domain_.load(checkpoint->path, info.name, domain_.state(), field++);
    }
    for (const auto& [name, count] : checkpoint->counters) {
      solver.counters()[name] = count;
    }
    for (const auto& [name, value] : checkpoint->scalars) {
      solver.scalars()[name] = value;
    }
    restore_own_state(solver.own_state(domain_, checkpoint->stamp.time), checkpoint->path);
    clock_ = {checkpoint->stamp.time, checkpoint->stamp.step};
  } else {
    solver.initialize(domain_);
  }
  solver.state_changed(domain_, clock_.time);
  for (const std::string& remark : solver.remarks()) {
    log_.line(remark);
  }
}

void Loop::begin() {
  const Phase phase("set-up", &times_);
  log_.line(prepare_output_folder(*plan_, domain_.communicator()));
  assess();
  if (!plan_->resumed) {
    outputs_.write_first(clock_);
  }
  log_.begin(clock_);
}

void Loop::step() {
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
      advance();
    }
    assess();
    outputs_.write_due(before, clock_);
    if (reason_to_stop().empty() && plan_->output.checkpoint.falls_in(before, clock_.time)) {
      outputs_.write_checkpoint(clock_);
    }
    outputs_.poll();
    log_.progress(clock_, !reason_to_stop().empty());
    longest_step_seconds_ = std::max(longest_step_seconds_, watch.seconds());
  }
  if (!reason_to_stop().empty()) {
    finish();
  }
}

void Loop::advance() {
  const double snapshot = outputs_.next_landing(clock_.time);
  const double landing = std::min(snapshot, plan_->time.end);
  const bool lands = clock_.time + stable_dt_ >= landing;
  // A longer run would not take this shortened step, so it must resume from the state before it.
  cut_short_ = lands && landing < snapshot;
  if (cut_short_) {
    outputs_.write_checkpoint(clock_);
  }
  clock_.dt = lands ? landing - clock_.time : stable_dt_;
  plan_->solver->advance(domain_, clock_.time, clock_.dt);
  clock_.time = lands ? landing : clock_.time + clock_.dt;
  ++clock_.step;
}

void Loop::advance_by(double dt) {
  clock_.dt = dt;
  plan_->solver->advance(domain_, clock_.time, dt);
  const double time = as_typed(static_cast<double>(++clock_.step) * dt);
  clock_.time = std::abs(time - plan_->time.end) <= 1e-6 * dt ? plan_->time.end : time;
}

void Loop::assess() {
  const double dt = plan_->solver->max_time_step(domain_);
  const bool sound =
      !std::isnan(dt) && (plan_->declaration.detects_faults || !find_non_finite(domain_));
  const auto& limit = plan_->time.wall_limit;
  const bool time_remains = !limit || started_.seconds() + longest_step_seconds_ < *limit;
  std::array<double, 4> votes{sound ? dt : 0, sound ? 1.0 : 0,
                              stop_requested_ && stop_requested_() ? 0 : 1.0,
                              time_remains ? 1.0 : 0};
  domain_.communicator().reduce(votes, Reduction::min);
  stable_dt_ = votes[0];
  stop_signalled_ = votes[2] == 0;
  out_of_time_ = votes[3] == 0;
  if (votes[1] == 0) {
    fail("the state is no longer valid");
  }
  if (!shortest_dt_ && std::isfinite(stable_dt_)) {
    shortest_dt_ = collapse_ratio * std::min(stable_dt_, plan_->time.end);
  }
  if (stable_dt_ < shortest_dt_.value_or(0) || clock_.time + stable_dt_ <= clock_.time) {
    fail(fmt::format("the time step has collapsed to {:.3e} (time.min_dt is {:.3e})", stable_dt_,
                     shortest_dt_.value_or(0)));
  }
}

void Loop::fail(const std::string& symptom) {
  finished_ = true;
  std::string message = fmt::format("step {}, time {}: {}", clock_.step, clock_.time, symptom);
  if (const std::string fault = locate_fault(domain_, *plan_->solver); !fault.empty()) {
    message += ": " + fault;
  }
  try {
    message += "; the state is in " + outputs_.write_dump(clock_).string();
  } catch (const std::runtime_error& error) {
    message += fmt::format("; and {}", error.what());
  }
  throw RunError(message);
}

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
  return stop_signalled_ ? "stopped on request"
                         : (out_of_time_ ? "stopped for time.wall_limit" : "");
}

void Loop::finish() {
  finished_ = true;
  {
    const Phase phase("stepping", &times_);
    const bool interrupted = !reason_to_stop().starts_with("reached");
    if (!interrupted) {
      outputs_.write_history(clock_);
      outputs_.write_last_snapshots(clock_);
    }
    // Before the checkpoint, since a restart from that may find nothing left to do.
    plan_->solver->finish(domain_);
    if (!cut_short_) {
      outputs_.write_checkpoint(clock_);
    }
    outputs_.flush();
  }
  for (const std::string& doubt : plan_->solver->doubts(domain_)) {
    log_.line("warning: " + doubt);
  }
  log_.closing(clock_, reason_to_stop(), times_);
}

void Loop::state_changed() {
  const Phase phase("stepping", &times_);
  plan_->solver->state_changed(domain_, clock_.time);
  outputs_.forget_checkpoint();
  assess();
}

void Loop::checkpoint() {
  const Phase phase("checkpoints", &times_);
  outputs_.write_checkpoint(clock_);
}

void Loop::flush() {
  const Phase phase("waiting for files", &times_);
  outputs_.flush();
}

}  // namespace lodestone::detail
