#include "particles/particle_settings.hpp"

#include <fmt/format.h>

#include "discs/central_mass.hpp"
#include "formulas/vocabulary.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// The stepper recognises it, and moves its particles with the mass that crosses each face.
class Tracer final : public ParticlePhysics {
 public:
  explicit Tracer(const Section& /*keys*/) {}

  KOKKOS_FUNCTION Vec3 push(const Particle& /*particle*/, const Primitive& gas, double /*time*/,
                            double /*dt*/) const override {
    return gas.velocity;
  }
};

class EvenDust final : public Dust {
 public:
  explicit EvenDust(double time) : time_(time) {}
  KOKKOS_FUNCTION double stopping_time(const Cell& /*cell*/) const override { return time_; }

 private:
  double time_;
};

class StokesDust final : public Dust {
 public:
  StokesDust(double number, const CentralMass& orbits) : number_(number), orbits_(orbits) {}
  KOKKOS_FUNCTION double stopping_time(const Cell& cell) const override {
    return number_ / orbits_.frequency(cell.position);
  }

 private:
  double number_;
  CentralMass orbits_;
};

class FormulaDust final : public Dust {
 public:
  FormulaDust(const Input& input, const Formula& time) : program_(input, {time}) {}
  KOKKOS_FUNCTION double stopping_time(const Cell& cell) const override {
    return program_.checked(0, FormulaValues<>(program_, CellVariables{cell})[0], cell.position,
                            cell.time, 1, 1e-200);
  }

 private:
  FormulaProgram program_;
};

namespace {

DevicePtr<ParticlePhysics> make_dust(const Section& keys) {
  const auto time = find_formula(keys, "stopping_time", cell_vocabulary(keys.input()));
  const auto stokes = keys.find<double>("stokes_number", between(1e-100, 1e100));
  if (time.has_value() == stokes.has_value()) {
    keys.reject("stopping_time", "dust needs either this or stokes_number, and not both");
  }
  if (!time) {
    return copy_for_device(StokesDust(stokes.value_or(1), CentralMass(keys, "stokes_number")));
  }
  const std::optional<double> even = time->constant();
  if (!even) {
    return copy_for_device(FormulaDust(keys.input(), *time));
  }
  if (!(*even >= 1e-200)) {
    keys.reject("stopping_time",
                "give a time above 0; for particles that follow the gas, choose "
                "the module \"tracer\"");
  }
  return copy_for_device(EvenDust(*even));
}

Motion motion_of(const ParticlePhysics& physics) {
  if (dynamic_cast<const Tracer*>(&physics) != nullptr) {
    return Motion::tracer;
  }
  return dynamic_cast<const Dust*>(&physics) != nullptr ? Motion::dust : Motion::pushed;
}

double read_per_cell(const Section& keys, Placing placing, const Mesh& mesh) {
  const double per_cell = keys.get("per_cell", 1.0, positive);
  if (placing == Placing::lattice && per_cell != std::floor(per_cell)) {
    keys.reject("per_cell", "a lattice needs a whole number; or set placement = \"random\"");
  }
  if (per_cell * mesh.cell_count() > ParticleInfo::most_particles) {
    keys.reject("per_cell",
                fmt::format("that makes {:.3g} particles, and a kind may have {:.0e}; lower it",
                            per_cell * mesh.cell_count(), ParticleInfo::most_particles));
  }
  return per_cell;
}

ParticleSettings read_kind(const Section& tables, const std::string& name, const Modules& modules,
                           const Mesh& mesh) {
  const Section keys = tables.section(name);
  keys.fix(
      {"module", "per_cell", "placement", "seed", "where", "mass_ratio", "velocity", "feedback"});
  auto physics = modules.particles.make(module_of_table(modules.particles, tables, name), keys);
  const Motion motion = motion_of(physics.host());
  const bool is_tracer = motion == Motion::tracer;
  const auto placing = keys.choose<Placing>(
      "placement",
      {{"lattice", Placing::lattice}, {"random", Placing::random}, {"mass", Placing::mass}},
      is_tracer ? "mass" : "lattice");
  const Vocabulary vocabulary = cell_vocabulary(keys.input(), false);
  std::vector<Formula> start{find_formula(keys, "where", vocabulary).value_or(Formula(1)),
                             Formula(1)};
  if (!is_tracer) {
    start.back() = find_formula(keys, "mass_ratio", vocabulary).value_or(Formula(0.01));
    std::ranges::copy(find_formulas(keys, "velocity", 3, vocabulary), std::back_inserter(start));
  }
  if (start[ParticleSettings::mass_ratio].constant().value_or(0) < 0) {
    keys.reject("mass_ratio", "give at least 0");
  }
  return {{name, !is_tracer, {{"mass", "code_mass"}}},
          std::move(physics),
          motion,
          placing,
          read_per_cell(keys, placing, mesh),
          keys.get<std::int64_t>("seed", 0, at_least(0)),
          FormulaProgram(keys.input(), start),
          start.size() > ParticleSettings::velocity,
          motion == Motion::dust && keys.get("feedback", true)};
}

}  // namespace

std::vector<ParticleSettings> read_particles(const Input& input, const Modules& modules,
                                             const Settings& settings) {
  const Section tables = input.section("particles");
  std::vector<ParticleSettings> kinds;
  for (const std::string& name : tables.tables()) {
    const bool is_body = std::ranges::count(settings.bodies.bodies, name, &Body::name) > 0;
    if (!is_formula_name(name) || is_body || name.starts_with("scalar_") || name == "floor" ||
        name == "reset") {
      tables.section(name).reject(
          "module",
          "give the particles a name of a-z, 0-9 and _ that no body or column begins with");
    }
    kinds.push_back(read_kind(tables, name, modules, settings.mesh));
  }
  return kinds;
}

void add_particle_modules(Modules& modules) {
  modules.particles.add<Tracer>("tracer");
  modules.particles.add("dust", make_dust);
}

}  // namespace lodestone::mhd::detail
