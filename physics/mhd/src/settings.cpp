#include "settings.hpp"

#include "boundaries/axis.hpp"
#include "discs/local_gas.hpp"
#include "formulas/vocabulary.hpp"

namespace lodestone::mhd::detail {
namespace {

Scheme read_scheme(const Section& keys, bool magnetic) {
  return {read_reconstruction(keys, "plm"),
          keys.choose<Riemann>("riemann",
                               {{"hlld", Riemann::hlld},
                                {"hllc", Riemann::hllc},
                                {"roe", Riemann::roe},
                                {"hll", Riemann::hll},
                                {"llf", Riemann::llf}},
                               magnetic ? "hlld" : "hllc"),
          keys.choose<bool>("emf", {{"contact", false}, {"uct_hlld", true}}, "contact")};
}

DevicePtr<eos::EquationOfState> read_equation_of_state(const Input& input, const Modules& modules) {
  const std::string name =
      input.section("mhd").one_of("eos", modules.equations_of_state.names(), "ideal");
  return modules.equations_of_state.make(name, input.section("eos").section(name));
}

Layout read_layout(const Section& keys, const eos::EquationOfState& gas) {
  const bool isothermal = dynamic_cast<const eos::IsothermalGas*>(&gas) != nullptr;
  const bool local = dynamic_cast<const LocallyIsothermalGas*>(&gas) != nullptr;
  keys.fix({"magnetic", "scalars"});
  return {keys.get("magnetic", true), keys.get("scalars", 0, between(0, 1000)),
          isothermal || local ? gas.sound_speed_squared(1, 1) : 0};
}

const ThinCooling* as_cooling(const DevicePtr<Source>& source) {
  return dynamic_cast<const ThinCooling*>(&source.host());
}

/// The tables of [boundary] that set up a module under a name of their own.
std::vector<std::string> renamed_boundaries(const Input& input, const Modules& modules) {
  const Section tables = input.section("boundary");
  std::vector<std::string> names = tables.tables();
  for (const std::string& word : boundary_words(input)) {
    if (tables.section(word).is_text("module") && std::ranges::count(names, word) == 0) {
      names.push_back(word);  // a table of defaults is not among those that the user gave
    }
  }
  std::vector<std::string> taken = names_of_boundaries(modules);
  taken.insert(taken.end(), {"periodic", "outflow", "reflecting", "axis"});
  std::erase_if(names,
                [&](const std::string& name) { return std::ranges::count(taken, name) > 0; });
  return names;
}

std::vector<std::string> all_boundary_names(const Input& input, const Modules& modules) {
  std::vector<std::string> names = names_of_boundaries(modules);
  std::ranges::copy(renamed_boundaries(input, modules), std::back_inserter(names));
  return names;
}

std::map<std::string, DevicePtr<Boundary>> read_boundary_modules(const Input& input,
                                                                 const Modules& modules,
                                                                 const Mesh& mesh) {
  const Section tables = input.section("boundary");
  const std::vector<std::string> renamed = renamed_boundaries(input, modules);
  std::map<std::string, DevicePtr<Boundary>> made;
  for (const auto& ends : mesh.boundary) {
    for (const std::string& name : ends) {
      if ((modules.boundaries.contains(name) || std::ranges::count(renamed, name) > 0) &&
          !made.contains(name)) {
        made[name] = modules.boundaries.make(module_of_table(modules.boundaries, tables, name),
                                             tables.section(name));
      }
    }
  }
  for (const std::string& name : renamed) {
    if (!made.contains(name) && !tables.is_inherited(name)) {
      tables.section(name).reject("module", "no end of the mesh has this boundary; name " + name +
                                                " in mesh.boundary, or remove the table");
    }
  }
  return made;
}

}  // namespace

std::vector<std::string> names_of_boundaries(const Modules& modules) {
  for (const char* builtin : {"periodic", "outflow", "reflecting", "fixed"}) {
    if (modules.boundaries.contains(builtin)) {
      throw std::invalid_argument(std::string("boundary name '") + builtin +
                                  "' is taken: choose another");
    }
  }
  std::vector<std::string> names = modules.boundaries.names();
  names.push_back(fixed_boundary);
  for (const auto& replaceable : std::array<std::string, 3>{"mirror", "diode", shearing_boundary}) {
    if (!modules.boundaries.contains(replaceable)) {
      names.push_back(replaceable);
    }
  }
  return names;
}

Settings::Settings(const Input& input, const Modules& modules)
    : problem_keys(input.section("problem")),
      problem_name(problem_keys.one_of("name", modules.problems.names())),
      problem(modules.problems.make(problem_name, problem_keys)),
      boundary_names(all_boundary_names(input, modules)),
      mesh(read_any_mesh(input, boundary_names)),
      many_blocks(asks_for_blocks(input)),
      levels(levels_asked_for(input)),
      stages(read_integrator(input)),
      cfl(input.section("time").get("cfl", 0.3, between(1e-6, 1))),
      single_precision(read_precision(input.section("mhd"), 64) == 32),
      equation_of_state(read_equation_of_state(input, modules)),
      layout(read_layout(input.section("mhd"), equation_of_state.host())),
      scheme(read_scheme(input.section("mhd"), layout.magnetic)),
      floors(input.section("mhd"), layout),
      sums(read_sums(input, modules)),
      sources(input.section("mhd"), "sources", modules.sources, input.section("source")),
      resets(input.section("mhd"), "resets", modules.resets, input.section("reset")),
      relaxations(input.section("mhd"), "relaxations", modules.relaxations,
                  input.section("relaxation")),
      frame(input, modules, mesh),
      gravity(input, modules, mesh, frame),
      self_gravity(input, mesh),
      diffusion(input, modules),
      driving(read_driving(input, mesh)),
      boundaries(read_boundary_modules(input, modules, mesh)) {
  if (std::ranges::count_if(sources, as_cooling) > 1) {
    input.section("mhd").reject(
        "sources", "thin_cooling can serve only once; add the rates of its tables together");
  }
  refuse_unfit_gravity(*this, input.section("gravity"));
  bodies = BodySettings(input, modules, *this);
  start_bodies(input, *this);
  orbits = OrbitSettings(input, *this);
  particles = read_particles(input, modules, *this);
  refuse_unsupported(*this, input);
}

GasLaw Settings::gas_law() const {
  const auto* ideal = dynamic_cast<const eos::IdealGas*>(&equation_of_state.host());
  return {ideal != nullptr ? ideal->gamma() : 0, equation_of_state.device(), layout};
}

const ThinCooling* Settings::cooling() const {
  const auto found = std::ranges::find_if(sources, as_cooling);
  return found == sources.end() ? nullptr : as_cooling(*found);
}

const LocallyIsothermalGas* Settings::local_gas() const {
  return dynamic_cast<const LocallyIsothermalGas*>(&equation_of_state.host());
}

bool Settings::ends_at_midplane() const {
  const int axis = mesh.geometry == Geometry::spherical ? 1 : 2;
  const double midplane = axis == 1 ? 0.5 * std::numbers::pi : 0;
  return std::ranges::any_of(std::array{0, 1}, [&](int side) {
    const WallKind kind = wall_kind(axis, side);
    return (kind == WallKind::reflecting || kind == WallKind::mirror) &&
           std::abs((side == 0 ? mesh.lower : mesh.upper)[axis] - midplane) <
               1e-6 * mesh.spacing(axis);
  });
}

double Settings::finest_width_at(Vec3 position) const {
  const Vec3 place = from_cartesian(mesh.geometry, position);
  Vec3 centre;
  double finest = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    const int cell =
        mesh.cell_at(axis, std::clamp(place[axis], mesh.lower[axis], mesh.upper[axis]));
    centre[axis] = mesh.centre(axis, cell);
    const bool is_angle = mesh.curved() && axis > 0 && axis <= azimuth_axis(mesh.geometry);
    const double scale = is_angle ? centre.x * (axis == 2 ? std::sin(centre.y) : 1) : 1;
    finest = mesh.active(axis) ? std::min(finest, scale * mesh.width(axis, cell)) : finest;
  }
  return std::ldexp(finest, -levels);
}

double Settings::difference_step() const {
  return 1e-3 * std::min(mesh.width(0, 0), mesh.width(0, mesh.cells.x - 1));
}

WallKind Settings::wall_kind(int axis, int side) const {
  static const std::map<std::string, WallKind> kinds{{"outflow", WallKind::outflow},
                                                     {"reflecting", WallKind::reflecting},
                                                     {"mirror", WallKind::mirror},
                                                     {"diode", WallKind::diode},
                                                     {fixed_boundary, WallKind::fixed}};
  if (const DevicePtr<Boundary>* module = boundary_module(axis, side)) {
    if (!module->host().parts().cover) {
      return WallKind::module;
    }
    const std::string base = module->host().elsewhere();
    if (!kinds.contains(base) || base == fixed_boundary) {
      throw std::invalid_argument("Boundary::elsewhere gives '" + base +
                                  "': choose outflow, diode, reflecting or mirror");
    }
    return kinds.at(base);
  }
  const std::string& name = mesh.boundary.at(axis).at(side);
  return mesh.active(axis) && kinds.contains(name) ? kinds.at(name) : WallKind::joined;
}

const DevicePtr<Boundary>* Settings::boundary_module(int axis, int side) const {
  const auto found = boundaries.find(mesh.boundary.at(axis).at(side));
  return mesh.active(axis) && found != boundaries.end() ? &found->second : nullptr;
}

bool Settings::sets_wall_edges(int axis, int side) const {
  const DevicePtr<Boundary>* module = boundary_module(axis, side);
  return layout.magnetic && module != nullptr &&
         (module->host().parts().electric_field || wall_kind(axis, side) == WallKind::reflecting);
}

bool Settings::sets_wall_edges() const {
  return std::ranges::any_of(std::array{0, 1, 2}, [this](int axis) {
    return sets_wall_edges(axis, 0) || sets_wall_edges(axis, 1);
  });
}

double Settings::stable_courant_sum() const {
  if (stages.size() > 2 || scheme.reconstruction == Reconstruction::plm) {
    return integrator_reach();
  }
  // RK2 lets waves grow, and a fifth-order reconstruction damps them too little to make up for it.
  return dimensions() > 1 ? 0.6 : 0.5;
}

double Settings::share_kept_of(std::size_t stage) const {
  double share = 1;
  while (++stage < stages.size()) {
    share *= stages[stage].weight;
  }
  return share;
}

int Settings::ghosts() const {
  // Ghosts take memory and messages, so there are only two layers if the scheme allows.
  const bool compact = (many_blocks || !has_seams()) &&
                       scheme.reconstruction == Reconstruction::plm && !scheme.uct_hlld &&
                       !single_precision && (gas_law().ideal() || layout.isothermal > 0) &&
                       !gravity.well_balanced && !diffusion.has(Transport::hall);
  // A boundary module's face fields are means of two cells, which reaches one layer further.
  return (compact ? 2 : 3) + (boundaries.empty() ? 0 : 1);
}

bool Settings::has_fixed_boundary() const {
  return std::any_of(mesh.boundary.begin(), mesh.boundary.end(), [](const auto& ends) {
    return ends[0] == fixed_boundary || ends[1] == fixed_boundary;
  });
}

bool Settings::has_seams() const { return frame.shearing_box || SymmetryAxis::bounds(mesh); }

}  // namespace lodestone::mhd::detail
