#include "run/log.hpp"

#include <fmt/format.h>

#include "lodestone/app.hpp"
#include "run/machine.hpp"

namespace lodestone::detail {
namespace {

std::string hours_minutes_seconds(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::clamp(seconds, 0.0, 3.6e8));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void Log::line(const std::string& text) const {
  if (stream_ != nullptr && !text.empty()) {
    *stream_ << text << '\n' << std::flush;
  }
}

void Log::opening(const Domain& domain, const Outputs& outputs, const MemoryNeed& memory) const {
  line(fmt::format("Lodestone {} on {}, {} compute rank(s)", version(), describe_backend(),
                   plan_->compute_ranks));
  line("mesh: " + domain.layout());
  line(fmt::format("memory per rank: {} of fields, {} of output staging",
                   describe_bytes(memory.fields), describe_bytes(memory.staging)));
  if (plan_->output.enabled) {
    line(fmt::format("output: {}, written {}", plan_->output.directory.string(), outputs.method()));
  }
  for (const std::string& warning : plan_->warnings) {
    line("warning: " + warning);
  }
  if (const auto& resumed = plan_->resumed) {
    line(fmt::format("resuming from {} at step {}, time {}", resumed->path.string(),
                     resumed->stamp.step, resumed->stamp.time));
    for (const std::string& note : plan_->notes) {
      line(note);
    }
  }
}

void Log::begin(const Clock& clock) {
  if (plan_->automatic_restart && !plan_->resumed) {
    line("no checkpoint yet: starting from the beginning");
  }
  first_ = clock;
  reported_ = clock;
  since_report_ = {};
}

void Log::progress(const Clock& clock, bool last) {
  const double seconds = since_report_.seconds();
  if (!last && clock.step > first_.step + 1 && seconds < plan_->output.log_seconds) {
    return;
  }
  const auto steps = static_cast<double>(clock.step - reported_.step);
  double steps_left = (plan_->time.end - clock.time) / (clock.time - reported_.time) * steps;
  if (const auto& most = plan_->time.max_steps) {
    steps_left = std::min(steps_left, static_cast<double>(*most - clock.step));
  }
  const std::string& unit = plan_->declaration.time_unit;
  const std::string pace = unit.empty()
                               ? ""
                               : fmt::format("{:.4g} simulated {} per wall s  ",
                                             (clock.time - reported_.time) / seconds, unit);
  std::string note = plan_->solver->progress();
  if (plan_->refinement) {
    note += fmt::format("{}{:.0f} cells", note.empty() ? "" : "  ", cells_);
  }
  line(fmt::format("step {:>7}  time {:<12.6g} dt {:<10.3e} {:8.4g} M cell-steps/s  {}{} left{}",
                   clock.step, clock.time, clock.dt, 1e-6 * std::exchange(cell_steps_, 0) / seconds,
                   pace, hours_minutes_seconds(steps_left * seconds / steps),
                   note.empty() ? "" : "  " + note));
  reported_ = clock;
  since_report_ = {};
}

void Log::closing(const Clock& clock, const std::string& reason, const PhaseTimes& times) const {
  line(fmt::format("{} at step {}, time {}", reason, clock.step, clock.time));
  for (const auto& [name, count] : plan_->solver->counters()) {
    line(fmt::format("{}: {}", name, count));
  }
  std::vector<std::pair<double, std::string>> phases;
  double total = 0;
  for (const auto& [name, seconds] : times) {
    phases.emplace_back(seconds, name);
    total += seconds;
  }
  std::sort(phases.rbegin(), phases.rend());
  phases.emplace_back(total, "total");
  line(fmt::format("{:<20}{:>10}{:>8}", "phase", "seconds", "share"));
  for (const auto& [seconds, name] : phases) {
    line(fmt::format("{:<20}{:>10.3f}{:>7.1f}%", name, seconds, 100 * seconds / total));
  }
}

}  // namespace lodestone::detail
