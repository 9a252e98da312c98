#include "diagnostics.hpp"
#include "lodestone/mhd.hpp"
#include "positivity.hpp"
#include "start.hpp"
#include "stepper.hpp"
#include "time_step.hpp"

namespace lodestone::mhd {
namespace {

using namespace detail;

class MhdSolver final : public Solver {
 public:
  MhdSolver(const Input& input, const Modules& modules) : settings_(input, modules) {
    counters() = {{first_order_counter, 0}, {floor_counter, 0}};
  }

  Declaration declare() const override {
    // A boundary module's face fields are means of two cells, which reaches one layer further.
    return {.fields = declared_fields(),
            .ghosts = settings_.boundaries.empty() ? 3 : 4,
            .boundaries = settings_.boundary_names,
            .detects_faults = true};
  }

  double work_bytes(const Block& block) const override { return Stepper::bytes(settings_, block); }
  void validate(const Mesh& mesh) const override { settings_.problem->validate(mesh); }
  void allocate(Domain& domain) override { stepper_ = Stepper::make(settings_, domain); }
  void initialize(Domain& domain) override { start_problem(settings_, domain); }
  double max_time_step(const Domain& /*domain*/) override { return next_dt_; }

  void state_changed(Domain& domain, double time) override {
    domain.fill_ghosts(domain.state());  // the upper faces belong to the next block
    next_dt_ = stepper_->adopt_state(domain, time);
    time_ = time;
  }

  void advance(Domain& domain, double time, double dt) override {
    next_dt_ = stepper_->advance(domain, time, dt, counters());
    time_ = time + dt;
  }

  void derive(const Domain& domain, const std::string& name, const Fields& out) const override {
    derive_field(name, settings_.gas_law(), domain.state(), out);
  }

  std::vector<Diagnostic> diagnose(const Domain& domain) const override {
    return measure(domain.block(), domain.state());
  }

  std::optional<Fault> find_fault(const Domain& domain) const override {
    return limiting_cell(settings_, domain, time_);
  }

 private:
  Settings settings_;
  std::unique_ptr<Stepper> stepper_;
  double next_dt_ = 0;
  double time_ = 0;
};

}  // namespace

SolverFactory solver(const Modules& modules) {
  return [modules](const Input& input) { return std::make_unique<MhdSolver>(input, modules); };
}

App app(const std::string& name, const std::string& default_problem, const Modules& modules) {
  if (!modules.problems.contains(default_problem)) {
    throw std::invalid_argument("no problem is registered as '" + default_problem + "'");
  }
  std::vector<std::string> boundaries = modules.boundaries.names();
  boundaries.insert(boundaries.begin(), {"periodic", "outflow", "reflecting", fixed_boundary});
  return {.name = name,
          .summary = "Ideal magnetohydrodynamics. The built-in case is " + default_problem + ".",
          .make_solver = solver(modules),
          .defaults = "problem.name = '" + default_problem + "'",
          .modules = {{"problem.name", modules.problems.names()},
                      {"mesh.boundary", boundaries},
                      {"mhd.eos", modules.equations_of_state.names()},
                      {"mhd.sources", modules.sources.names()},
                      {"mhd.reconstruction", {"plm", "ppm", "wenoz"}},
                      {"mhd.riemann", {"hlld", "hll", "llf"}},
                      {"time.integrator", {"rk2", "rk3"}}}};
}

}  // namespace lodestone::mhd
