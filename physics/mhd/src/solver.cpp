#include "diagnostics.hpp"
#include "discs/local_gas.hpp"
#include "doubts.hpp"
#include "flow_fields.hpp"
#include "lodestone/mhd.hpp"
#include "particles/density.hpp"
#include "scheme/level_heat.hpp"
#include "scheme/strong_field.hpp"
#include "start.hpp"
#include "stepper.hpp"

namespace lodestone::mhd {
namespace {

using namespace detail;

/// A step that still ends unsound, or in a collapse, after this many shorter tries did not fail for
/// its length. It stands, so that the run loop can name the cell.
constexpr int most_retakes = 7;

std::string density_field_of(const ParticleInfo& kind) { return kind.name + "_density"; }

void copy_cells(const Fields& from, const Fields& to) {
  for_each(
      "lodestone::mhd::copy_cells", to.range(),
      KOKKOS_LAMBDA(Index at) { to(0, at) = from(0, at); });
}

class MhdSolver final : public Solver {
 public:
  MhdSolver(const Input& input, const Modules& modules)
      : settings_(input, modules), criteria_(modules.criteria) {
    counters() = {{first_order_counter, 0}, {floor_counter, 0}, {retaken_counter, 0}};
    scalars() = {{floor_mass, 0}, {floor_energy, 0}};
    if (!settings_.resets.empty()) {
      scalars().insert({{reset_mass, 0}, {reset_energy, 0}});
    }
    if (attracts_itself()) {
      counters()[gravity_counter] = 0;
    }
    for (const ParticleSettings& kind : settings_.particles) {
      particles_.emplace_back(kind.info);
    }
  }

  Declaration declare() const override {
    std::vector<FieldInfo> fields = declared_fields(settings_.layout);
    if (attracts_itself()) {
      fields.push_back(
          {potential_field, "code_length**2/code_time**2", Place::cell, Role::derived});
    }
    // Readers work the sound speed out from gamma, if the gas has one.
    const double gamma = settings_.layout.isothermal > 0 ? 1 : settings_.gas_law().gamma;
    fields.push_back({.name = sound_speed_field,
                      .unit = "code_length/code_time",
                      .role = Role::derived,
                      .on_request = gamma != 0});
    std::ranges::copy(flow_fields(settings_.layout), std::back_inserter(fields));
    std::vector<ParticleInfo> kinds;
    for (const ParticleSettings& kind : settings_.particles) {
      kinds.push_back(kind.info);
      fields.push_back(
          {density_field_of(kind.info), "code_mass/code_length**3", Place::cell, Role::derived});
    }
    return {.fields = fields,
            .ghosts = settings_.ghosts(),
            .boundaries = settings_.boundary_names,
            .detects_faults = true,
            .own_values_per_cell =
                (attracts_itself() ? 1 : 0) + (settings_.layout.has_energy() ? 0 : 1),
            .any_mesh = true,
            .case_name = "mhd " + settings_.problem_name,
            .readers = {.gamma = gamma},
            .reflecting_boundaries = reflecting_modules(),
            .particles = kinds};
  }

  double work_bytes(const Block& block) const override { return stepper_bytes(settings_, block); }
  void validate(const Mesh& mesh) const override { settings_.problem->validate(mesh); }
  void allocate(Domain& domain) override {
    domain_ = &domain;
    if (const LocallyIsothermalGas* gas = settings_.local_gas()) {
      temperatures_ = gas->tabulate(settings_, domain);
      settings_.layout.temperatures = temperatures_.data(0);
    }
    stepper_ = make_stepper(settings_, domain, particles_);
  }
  void initialize(Domain& domain) override {
    start_problem(settings_, domain);
    stepper_->reset_start();
    Tallies updated = tallies();
    settings_.floors.apply(domain.state(), settings_.gas_law(), domain, updated);
    watch_for_strong_field(settings_, domain, domain.state(), updated);
    keep(std::move(updated));
    stepper_->seed_particles();
  }
  double max_time_step(const Domain& /*domain*/) override { return next_dt_; }

  std::optional<Refinable> refinable() const override {
    Refinable refinable{{"density", "pressure"}, criteria_};
    if (settings_.layout.magnetic) {
      refinable.watched.emplace_back("mag_field");
    }
    if (attracts_itself() && criteria_.contains("jeans")) {
      refinable.default_criteria.emplace_back("jeans");
    }
    return refinable;
  }

  /// On many blocks, each step ends by filling the ghosts.
  void prepare_regrid(Domain& /*domain*/) override {}
  void release() override {
    stepper_.reset();
    particle_densities_.clear();
    settings_.layout.temperatures = nullptr;
    temperatures_ = {};
  }
  Fields regrid_guide(const Domain& domain) const override {
    return heat_of_cells(domain, settings_.layout);
  }
  void mend_new_blocks(const Domain& domain, const LevelCrossing& cells,
                       const Fields& guide) override {
    const bool conserves = steps_ > 0;  // a start that is interpolated keeps its pressure
    const double added = mend_new_cells(cells, guide, domain, settings_.layout, conserves);
    scalars()[floor_energy] += domain.communicator().reduce(added, Reduction::sum);
  }

  std::vector<SettableField> settable_fields() const override {
    return settable_primitives(settings_.layout);
  }
  void conserve(Domain& domain, const Fields& values) override {
    conserve_primitives(settings_, domain, values);
    Tallies updated = tallies();
    watch_for_strong_field(settings_, domain, values, updated);
    keep(std::move(updated));
  }

  void state_changed(Domain& domain, double time) override {
    adopt_state(domain, time);
    if (steps_ == 0) {
      at_launch_ = tallies();
    }
    if (attracts_itself()) {
      scalars()[potential_field] = 1;
    } else {
      scalars().erase(potential_field);
    }
  }

  void advance(Domain& domain, double time, double dt) override {
    Tallies updated = tallies();
    const double next_dt = stepper_->advance(time, dt, updated);
    shorter_step_ = step_to_retake(dt, next_dt);
    retakes_ = shorter_step_ ? retakes_ + 1 : 0;
    if (shorter_step_) {
      stepper_->undo();
      adopt_state(domain, time);
      ++counters()[retaken_counter];
      return;
    }
    next_dt_ = stepper_->move_particles(time, dt, next_dt, updated);
    keep(std::move(updated));
    particle_densities_.clear();
    time_ = time + dt;
    ++steps_;
  }

  std::optional<double> shorter_step() const override { return shorter_step_; }

  void prepare_output(const Domain& domain) override {
    stepper_->provide_ghosts(time_);
    for (std::size_t kind = particle_densities_.size(); kind < particles_.size(); ++kind) {
      const Fields density = domain.make_fields("lodestone::mhd::particle_density", 1);
      stepper_->find_particle_density(kind, time_, density);
      domain_->fill_ghosts(density);
      particle_densities_[density_field_of(particles_[kind].info())] = density;
    }
  }

  std::vector<Particles*> particles() override {
    std::vector<Particles*> all;
    std::ranges::transform(particles_, std::back_inserter(all),
                           [](Particles& kind) { return &kind; });
    return all;
  }

  void derive(const Domain& domain, const std::string& name, const Fields& out) const override {
    if (name == potential_field) {
      copy_cells(stepper_->potential(), out);
    } else if (particle_densities_.contains(name)) {
      copy_cells(particle_densities_.at(name), out);
    } else if (!derive_flow_field(name, settings_.gas_law(), domain, out)) {
      derive_field(name, settings_, domain.state(), out);
    }
  }

  /// Each solve starts from the last potential, so a restart needs it. A checkpoint's scalars say
  /// whether it has one.
  std::vector<OwnArray> own_state(const Domain& domain, double /*time*/) override {
    std::vector<OwnArray> arrays = stepper_->own_state(scalars());
    if (attracts_itself() && scalars().contains(potential_field)) {
      arrays.push_back(array_of_field(domain, potential_field, stepper_->potential(), 0));
    }
    // The format has an energy, and a restart as another gas needs it.
    if (!settings_.layout.has_energy()) {
      const Fields energy = stepper_->scratch();
      derive_total_energy(settings_.layout, domain.state(), domain.block().interior(), energy);
      arrays.push_back(array_of_field(domain, "total_energy", energy, 0));
    }
    return arrays;
  }

  std::vector<Diagnostic> diagnose(const Domain& domain) const override {
    std::vector<Diagnostic> columns = measure(settings_, domain, stepper_->potential(), time_);
    for (const std::string& name : {floor_mass, floor_energy, reset_mass, reset_energy}) {
      if (scalars().contains(name)) {
        columns.push_back({name, scalars().at(name), Reduction::max});
      }
    }
    std::ranges::copy(stepper_->columns(), std::back_inserter(columns));
    for (const Particles& kind : particles_) {
      std::ranges::move(measure_particles(settings_, domain, kind), std::back_inserter(columns));
    }
    return columns;
  }

  std::vector<std::string> remarks() const override {
    std::vector<std::string> lines;
    const double stable = settings_.stable_courant_sum();
    if (stable != settings_.integrator_reach() && settings_.cfl * settings_.dimensions() > stable) {
      lines.emplace_back(
          "with this mhd.reconstruction, rk2 is stable only in shorter steps than time.cfl asks, "
          "and takes those; time.integrator = \"rk3\" needs none");
    }
    if (stepper_ && !stepper_->remark().empty()) {
      lines.push_back(stepper_->remark());
    }
    return lines;
  }

  std::vector<std::string> doubts(const Domain& domain) const override {
    std::vector<std::string> all = find_doubts(settings_, domain, at_launch_, tallies(), steps_);
    for (const Particles& kind : particles_) {
      if (domain.communicator().reduce(kind.size(), Reduction::max) == 0) {
        all.push_back("particles." + kind.info().name +
                      " has no particles: all have left, or its where and per_cell gave none");
      }
    }
    return all;
  }

  std::optional<Fault> find_fault(const Domain& /*domain*/) const override {
    return stepper_->find_fault(time_);
  }

 private:
  bool attracts_itself() const { return settings_.self_gravity.acts(); }

  /// The boundary modules that cover a part of a reflecting wall.
  std::vector<std::string> reflecting_modules() const {
    std::vector<std::string> names;
    for (const auto& [name, module] : settings_.boundaries) {
      if (module.host().parts().cover && module.host().elsewhere() == "reflecting") {
        names.push_back(name);
      }
    }
    return names;
  }

  Tallies tallies() const { return {counters(), scalars()}; }
  void keep(Tallies updated) {
    counters() = std::move(updated.counts);
    scalars() = std::move(updated.amounts);
  }

  void adopt_state(Domain& domain, double time) {
    particle_densities_.clear();
    if (!domain.has_tree()) {
      domain.fill_ghosts(domain.state());  // the upper faces belong to the next block
    }
    Tallies updated = tallies();
    next_dt_ = stepper_->adopt_state(time, updated);
    keep(std::move(updated));
    time_ = time;
  }

  /// A step was too long if it left a cell beyond mending, or if by its end the waves had become so
  /// fast that they crossed more than a cell in it.
  std::optional<double> step_to_retake(double dt, double next_dt) const {
    const bool hopeless = retakes_ >= most_retakes && !(next_dt > 1e-6 * next_dt_);
    const bool stands = hopeless || next_dt >= std::min(settings_.cfl, 0.5) * dt;
    return stands ? std::nullopt : std::optional(0.25 * dt);
  }

  Settings settings_;
  Criteria criteria_;
  Domain* domain_ = nullptr;
  std::vector<Particles> particles_;
  std::map<std::string, Fields> particle_densities_;  ///< of this state, once an output has asked
  Fields temperatures_;                               ///< of a locally isothermal gas
  std::unique_ptr<Stepper> stepper_;
  double next_dt_ = 0;
  double time_ = 0;
  std::optional<double> shorter_step_;
  int retakes_ = 0;  ///< of the present step
  Tallies at_launch_;
  std::int64_t steps_ = 0;  ///< since the launch
};

}  // namespace

SolverFactory solver(const Modules& modules) {
  return [modules](const Input& input) { return std::make_unique<MhdSolver>(input, modules); };
}

App app(const std::string& name, const std::string& default_problem, const Modules& modules) {
  if (!modules.problems.contains(default_problem)) {
    throw std::invalid_argument("no problem is registered as '" + default_problem + "'");
  }
  std::vector<std::string> boundaries = names_of_boundaries(modules);
  boundaries.insert(boundaries.begin(), {"periodic", "outflow", "reflecting", "axis"});
  return {.name = name,
          .summary = "Magnetohydrodynamics. The built-in case is " + default_problem + ".",
          .make_solver = solver(modules),
          .defaults = "problem.name = '" + default_problem + "'",
          .modules = {{"problem.name", modules.problems.names()},
                      {"mesh.boundary", boundaries},
                      {"mhd.eos", modules.equations_of_state.names()},
                      {"mhd.sources", modules.sources.names()},
                      {"mhd.resets", modules.resets.names()},
                      {"mhd.relaxations", modules.relaxations.names()},
                      {"particles.NAME.module", modules.particles.names()},
                      {"sum.NAME.module", modules.integrands.names()},
                      {"mhd.reconstruction", {"plm", "ppm", "wenoz", "mp5"}},
                      {"mhd.riemann", {"hlld", "hllc", "roe", "hll", "llf"}},
                      {"mhd.emf", {"contact", "uct_hlld"}},
                      {"gravity.potentials", modules.potentials.names()},
                      {"gravity.self", {"none", "periodic", "slab", "isolated"}},
                      {"diffusion.TERM.law", modules.diffusivities.names()},
                      {"diffusion.integrator", {"explicit", "rkl2"}},
                      {"refinement.criteria", modules.criteria.names()},
                      {"mesh.geometry", {"cartesian", "cylindrical", "spherical"}},
                      {"time.integrator", {"rk2", "rk3"}}}};
}

}  // namespace lodestone::mhd
