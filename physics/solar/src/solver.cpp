#include "diagnostics.hpp"
#include "lodestone/solar.hpp"
#include "loss_curves.hpp"
#include "observables/observer.hpp"
#include "start/problems.hpp"
#include "start/start.hpp"
#include "validity.hpp"

namespace lodestone::solar {
namespace {

using namespace detail;

class SolarSolver final : public Solver {
 public:
  SolarSolver(const Input& input, const Modules& modules)
      : settings_(input, modules), validity_(settings_) {
    for (const char* name : event_names) {
      counters()[name] = 0;
    }
    views_ = read_views(input, declare(), settings_.metallicity);
  }

  Declaration declare() const override {
    Declaration declaration{
        .fields = declared_fields(settings_),
        .ghosts = 2,
        .boundaries = boundary_names,
        .detects_faults = true,
        .time_unit = "s",
        .case_name = "solar " + settings_.problem_name,
        .readers = {.length_unit = "cm", .time_unit = "s", .z_direction = "up"}};
    Observer::declare(settings_, declaration);
    std::ranges::transform(views_.continuum, std::back_inserter(declaration.maps),
                           &ContinuumView::map);
    std::ranges::transform(views_.thin, std::back_inserter(declaration.maps), &ThinView::map);
    return declaration;
  }

  double work_bytes(const Block& block) const override {
    return Stepper::bytes(settings_, block) +
           (settings_.budget_level ? PotentialVolume::bytes(block) : 0);
  }
  void validate(const Mesh& mesh) const override { settings_.problem->validate(mesh); }
  double max_time_step(const Domain& /*domain*/) override { return next_dt_; }

  void allocate(Domain& domain) override {
    stepper_ = std::make_unique<Stepper>(settings_, domain);
    observer_ = std::make_unique<Observer>(settings_, views_, domain, *stepper_);
  }

  void initialize(Domain& domain) override {
    start_problem(settings_, domain);
    stepper_->start(domain);
    const Inflow inflow = measure_inflow(domain, settings_.gas->device());
    scalars() = {{alfven_limit_name, settings_.alfven_limit},
                 {bottom_pressure_name, inflow.pressure},
                 {bottom_entropy_name, settings_.bottom_entropy.value_or(inflow.entropy)}};
    state_is_new_ = true;
  }

  std::vector<SettableField> settable_fields() const override { return settable_primitives(); }
  void conserve(Domain& domain, const Fields& values) override {
    conserve_primitives(domain.block(), values);
  }

  void state_changed(Domain& domain, double time) override {
    const EventCounts events = assess(domain, time);
    if (std::exchange(state_is_new_, false)) {  // a checkpoint's state has been counted before
      count(events);
    }
  }

  void advance(Domain& domain, double time, double dt) override {
    if (const std::optional<Star>& star = settings_.star) {
      const Light light = measure_light(domain, stepper_->emergent());
      scalars().at(bottom_entropy_name) +=
          star->entropy_change(light.effective_temperature, time, dt);
    }
    stepper_->advance(domain, time, dt, scalars());
    count(assess(domain, time + dt));
  }

  std::string breakdown(const Domain& /*domain*/) override { return validity_.breakdown(time_); }

  std::vector<std::string> doubts(const Domain& /*domain*/) const override {
    return validity_.doubts(scalars());
  }

  void prepare_output(const Domain& /*domain*/) override { observer_->prepare(); }

  void derive(const Domain& domain, const std::string& name, const Fields& out) const override {
    if (!observer_->derive(name, out)) {
      derive_field(name, stepper_->work(), domain.state(), out);
    }
  }

  std::vector<Diagnostic> diagnose(const Domain& domain) const override {
    std::vector<Diagnostic> all = measure(stepper_->work(), domain.state());
    if (settings_.opacity) {
      const Light light = measure_light(domain, stepper_->emergent());
      all.push_back({"effective_temperature", light.effective_temperature, Reduction::max});
      all.push_back({"intensity_contrast", light.contrast, Reduction::max});
    }
    all.push_back({alfven_limit_name, scalars().at(alfven_limit_name), Reduction::max});
    if (settings_.star) {
      all.push_back({bottom_entropy_name, scalars().at(bottom_entropy_name), Reduction::max});
    }
    std::ranges::copy(observer_->measure_budget(), std::back_inserter(all));
    return all;
  }

  std::optional<Fault> find_fault(const Domain& domain) const override {
    return fastest_cell(stepper_->work(), domain.state());
  }

 private:
  /// Returns the events since the last call.
  EventCounts assess(Domain& domain, double time) {
    next_dt_ = stepper_->assess(domain, time, scalars());
    time_ = time;
    observer_->state_changed(next_dt_);
    const EventCounts events = stepper_->collect_events(domain.communicator());
    validity_.record(events, stepper_->limit_passes(), scalars());
    return events;
  }

  void count(const EventCounts& events) {
    for (std::size_t event = 0; event < event_names.size(); ++event) {
      counters()[event_names.at(event)] += static_cast<std::int64_t>(events.at(event));
    }
  }

  Settings settings_;
  Validity validity_;
  Views views_;
  std::unique_ptr<Stepper> stepper_;
  std::unique_ptr<Observer> observer_;
  double time_ = 0;
  double next_dt_ = 0;
  bool state_is_new_ = false;
};

}  // namespace

Modules builtin_modules() {
  Modules modules{.problems = {},
                  .equations_of_state = eos::builtin_gas_tables(),
                  .opacities = radiation::builtin_opacity_tables(),
                  .losses = builtin_losses()};
  add_stratified(modules.problems);
  add_from_file(modules.problems);
  add_muram_snapshot(modules.problems);
  return modules;
}

SolverFactory solver(const Modules& modules) {
  return [modules](const Input& input) { return std::make_unique<SolarSolver>(input, modules); };
}

App app(const std::string& name, const Modules& modules) {
  return {.name = name,
          .summary =
              "Radiative magnetohydrodynamics of the Sun. The built-in case is a small box of "
              "granulation.",
          .make_solver = solver(modules),
          .modules = {{"problem.name", modules.problems.names()},
                      {"mesh.boundary", {"periodic", "open", "closed", "driven"}},
                      {"solar.eos", modules.equations_of_state.names()},
                      {"radiation.opacity", modules.opacities.names()},
                      {"corona.losses", modules.losses.names()},
                      {"top.field", {"vertical", "potential"}}}};
}

}  // namespace lodestone::solar
