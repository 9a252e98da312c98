#include "lodestone/simulation.hpp"

#include <fmt/format.h>

#include "run/loop.hpp"

namespace lodestone {

struct Simulation::Parts {
  Parts(const Input& input, const SolverFactory& make_solver, const RunOptions& options)
      : world(options.communicator),
        plan(locked_and_planned(input, make_solver, options.restart)),
        groups(world, plan.output.io_ranks) {
    if (groups.is_server()) {
      groups.serve();
    } else {
      loop = std::make_unique<detail::Loop>(plan, groups, lock, options, started);
    }
  }

  /// "auto" chooses among the folder's checkpoints, so no other run may be adding to them.
  detail::Plan locked_and_planned(const Input& input, const SolverFactory& make_solver,
                                  const std::string& restart) {
    if (restart == "auto") {
      detail::lock_output_folder(input, world, lock);
    }
    return {input, make_solver, restart, world, false};
  }

  detail::Loop& computing() const {
    if (!loop) {
      throw std::logic_error("this is a dedicated I/O rank: test Simulation::computes() first");
    }
    return *loop;
  }

  detail::Stopwatch started;
  Communicator world;
  detail::FolderLock lock;
  detail::Plan plan;
  detail::IoGroups groups;
  std::unique_ptr<detail::Loop> loop;
};

Simulation::Simulation(const Input& input, const SolverFactory& make_solver,
                       const RunOptions& options)
    : parts_(std::make_unique<Parts>(input, make_solver, options)) {}

Simulation::~Simulation() = default;

std::string Simulation::check(const Input& input, const SolverFactory& make_solver,
                              const RunOptions& options) {
  const detail::Plan plan(input, make_solver, options.restart, Communicator(options.communicator),
                          true);
  const detail::MemoryNeed need =
      detail::memory_for(plan, plan.block_of(plan.refinement ? plan.compute_ranks - 1 : 0));
  std::string report = plan.settings;
  report += fmt::format("\n# memory per rank, on {} rank(s): {} of fields, {} of output staging\n",
                        plan.compute_ranks, detail::describe_bytes(need.fields),
                        detail::describe_bytes(need.staging));
  if (plan.refinement) {
    report += detail::describe_tree(plan);
  }
  for (const std::string& remark : plan.solver->remarks()) {
    report += "# " + remark + "\n";
  }
  for (const std::string& note : plan.notes) {
    report += "# " + note + "\n";
  }
  // Only a warning: a job is often checked on a smaller machine than it will run on.
  std::vector<std::string> warnings = plan.warnings;
  if (const std::string shortage = find_memory_shortage(need, Communicator()); !shortage.empty()) {
    warnings.push_back("here " + shortage + detail::memory_remedy(plan));
  }
  for (const std::string& warning : warnings) {
    report += "# warning: " + warning + "\n";
  }
  return report;
}

void Simulation::step() { step(detail::no_landing); }

void Simulation::step(double until) {
  if (computes()) {
    parts_->loop->step(until);
  }
}

void Simulation::stop() {
  if (computes()) {
    parts_->loop->stop();
  }
}

void Simulation::run() {
  while (!finished()) {
    step();
  }
}

bool Simulation::computes() const { return parts_->loop != nullptr; }
bool Simulation::finished() const { return !computes() || parts_->loop->finished(); }
double Simulation::time() const { return parts_->computing().clock().time; }
std::int64_t Simulation::steps() const { return parts_->computing().clock().step; }
Domain& Simulation::domain() { return parts_->computing().domain(); }
Solver& Simulation::solver() { return *parts_->plan.solver; }
detail::NamedFields& Simulation::named_fields() { return *parts_->plan.fields; }
const Declaration& Simulation::declaration() const { return parts_->plan.declaration; }
void Simulation::state_changed() { parts_->computing().state_changed(); }
void Simulation::checkpoint() { parts_->computing().checkpoint(); }
void Simulation::flush() { parts_->computing().flush(); }

}  // namespace lodestone
