#include "builtin.hpp"
#include "diagnostics.hpp"
#include "dynamics/dynamics.hpp"
#include "lodestone/cloud.hpp"
#include "start.hpp"
#include "validity.hpp"

namespace lodestone::cloud {
namespace {

using namespace detail;

class CloudSolver final : public Solver {
 public:
  CloudSolver(const Input& input, const Modules& modules) : settings_(input, modules) {
    scalars() = {{"reversed_sweeps", 0}, {"next_radiation", 0}};
  }

  Declaration declare() const override {
    return {.fields = declared_fields(settings_),
            .ghosts = 3,
            .detects_faults = true,
            .maps = declared_maps(settings_),
            .time_unit = "s",
            .whole_columns = true,
            .own_values_per_cell = 1,
            .case_name = "cloud " + settings_.case_name,
            .readers = {.length_unit = "m", .time_unit = "s", .z_direction = "up"},
            .shorthands = {{"theta", "potential_temperature"}}};
  }

  double work_bytes(const Block& block) const override {
    return Dynamics::bytes(settings_, block) + ColumnPhysics::bytes(settings_, block);
  }

  void allocate(Domain& domain) override {
    dynamics_ = std::make_unique<Dynamics>(settings_, domain);
    physics_ = std::make_unique<ColumnPhysics>(settings_, domain, dynamics_->work());
  }

  void initialize(Domain& domain) override {
    start_case(settings_, dynamics_->work().base, domain);
  }

  std::vector<SettableField> settable_fields() const override { return settable_air(settings_); }
  void conserve(Domain& domain, const Fields& values) override {
    if (!settings_.dynamics.lift) {
      conserve_air(domain, values);
    }
  }

  double max_time_step(const Domain& /*domain*/) override { return dynamics_->max_time_step(); }

  void advance(Domain& domain, double time, double dt) override {
    double& reversed = scalars().at("reversed_sweeps");
    dynamics_->advance(time, dt, reversed != 0);
    reversed = 1 - reversed;
    physics_->advance(time, dt, radiation_is_due(time + dt / 2));
    survey(settings_, domain, *dynamics_, physics_->columns(), time, dt, scalars());
  }

  std::vector<std::string> doubts(const Domain& /*domain*/) const override {
    return doubts_from(scalars());
  }

  std::vector<OwnArray> own_state(const Domain& /*domain*/, double /*time*/) override {
    return physics_->own_state();
  }

  void prepare_output(const Domain& /*domain*/) override { physics_->describe(); }

  void derive(const Domain& domain, const std::string& name, const Fields& out) const override {
    derive_field(name, settings_, domain, *physics_, out);
  }

  std::vector<Diagnostic> diagnose(const Domain& domain) const override {
    return measure(settings_, domain, *physics_);
  }

  std::optional<Fault> find_fault(const Domain& domain) const override {
    return worst_cell(domain);
  }

 private:
  /// Once in each interval. It notes the call.
  bool radiation_is_due(double time) {
    const double interval = settings_.radiation.interval;
    double& next = scalars().at("next_radiation");
    // A call further off than one interval was set before a restart shortened the interval.
    if (settings_.radiation.schemes.empty() || (time < next && next <= time + interval)) {
      return false;
    }
    next = interval > 0 ? time - std::fmod(time, interval) + interval : 0;
    return true;
  }

  Settings settings_;
  std::unique_ptr<Dynamics> dynamics_;
  std::unique_ptr<ColumnPhysics> physics_;
};

}  // namespace

Modules builtin_modules() {
  Modules modules;
  add_saturation(modules.microphysics);
  add_bulk(modules.microphysics);
  add_bins(modules.microphysics);
  add_shortwave(modules.radiation);
  add_longwave(modules.radiation);
  add_soundings(modules.soundings);
  modules.microphysics.allow_replacing();
  modules.radiation.allow_replacing();
  modules.soundings.allow_replacing();
  return modules;
}

SolverFactory solver(const Modules& modules) {
  return [modules](const Input& input) { return std::make_unique<CloudSolver>(input, modules); };
}

App app(const std::string& name, const Modules& modules) {
  return {.name = name,
          .summary = "A cloud-resolving model. The built-in case is a supercell.",
          .make_solver = solver(modules),
          .modules = {{"problem.name", case_names()},
                      {"sounding.name", modules.soundings.names()},
                      {"microphysics.scheme", modules.microphysics.names()},
                      {"radiation.schemes", modules.radiation.names()}}};
}

}  // namespace lodestone::cloud
