// The tables [body.NAME].

#include <fmt/format.h>

#include "discs/bodies.hpp"
#include "lodestone/formula.hpp"
#include "problems/problems.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Whether the run has the potential `point_mass`, at the origin.
bool has_central_star(const Input& input, const Modules& modules) {
  const Section tables = input.section("potential");
  const auto listed =
      listed_tables(input.section("gravity"), "potentials", modules.potentials, tables);
  return std::ranges::count(listed, "point_mass") > 0 &&
         tables.section("point_mass").get("position", Vec3{}) == Vec3{};
}

void refuse_unfit_run(const Section& keys, const Modules& modules, const Mesh& mesh) {
  const Input input = keys.input();
  if (mesh.curved() && !is_whole_turn(mesh)) {
    input.section("mesh").reject(
        "upper",
        keys.name() +
            " needs cells along a whole, periodic turn of the azimuth; end it at \"2*pi\"");
  }
  const bool is_slab = mesh.geometry == Geometry::cylindrical && !mesh.active(2);
  if (is_slab && has_central_star(input, modules) &&
      std::abs(mesh.centre(2, 0)) > 1e-3 * mesh.upper.x) {
    input.section("mesh").reject(
        "lower",
        "the one cell along z must have the star's plane in its middle, as from -0.5 to 0.5");
  }
  const Section tables = input.section("potential");
  for (const std::string& name :
       listed_tables(input.section("gravity"), "potentials", modules.potentials, tables)) {
    if (module_of_table(modules.potentials, tables, name) == "formula") {
      keys.reject("mass", "a body cannot move in the formula of potential." + name +
                              "; use point_mass, harmonic, uniform or a module");
    }
  }
}

Body read_body(const std::string& name, const Section& keys, const Settings& settings) {
  keys.fix({"position", "velocity", "eccentricity"});
  const Vec3 position = keys.require<Vec3>("position");
  if (settings.ends_at_midplane() &&
      (position.z != 0 || keys.find<Vec3>("velocity").value_or(Vec3{}).z != 0)) {
    keys.reject("position",
                "the mesh ends on a mirror at the midplane, so the body must stay at z = 0");
  }
  const double softening =
      keys.get("softening", 2 * settings.finest_width_at(position), at_least(1e-100));
  const std::optional<double> accretion_time =
      keys.find<double>("accretion_time", at_least(1e-100));
  return {name,
          keys.require<double>("mass", at_least(0)),
          keys.get("growth_time", 0.0, at_least(0)),
          softening,
          keys.get("feels_gas", false),
          keys.get("feels_bodies", false),
          accretion_time ? 1 / *accretion_time : 0,
          accretion_time ? keys.get("accretion_radius", softening, positive) : softening,
          {position, {}}};
}

void warn_of_doubts(const Section& keys, const Body& body, const Settings& settings) {
  const Mesh& mesh = settings.mesh;
  const Vec3 place = from_cartesian(mesh.geometry, body.start.position);
  const int round = azimuth_axis(mesh.geometry);
  for (int axis = 0; axis < 3; ++axis) {
    const double margin = 1e-6 * mesh.spacing(axis);
    if (mesh.active(axis) && !mesh.periodic(axis) &&
        (place[axis] < mesh.lower[axis] - margin || place[axis] > mesh.upper[axis] + margin)) {
      keys.input().warn(keys.name() +
                        " starts outside the mesh; its position is Cartesian on any mesh");
      return;
    }
  }
  const double along_orbit =
      mesh.curved() ? std::ldexp(std::hypot(body.start.position.x, body.start.position.y) *
                                     mesh.spacing(round),
                                 -settings.levels)
                    : 0;
  if (body.softening < std::max(along_orbit, settings.finest_width_at(body.start.position))) {
    keys.input().warn(keys.name() +
                      ".softening is less than a cell, so the pull of the gas on it is noisy and "
                      "depends on the frame");
  }
}

}  // namespace

BodySettings::BodySettings(const Input& input, const Modules& modules, const Settings& settings) {
  const Section tables = input.section("body");
  for (const std::string& name : tables.tables()) {
    const Section keys = tables.section(name);
    if (!is_formula_name(name) || std::ssize(bodies) == most_bodies) {
      keys.reject("mass", fmt::format("give each of at most {} bodies a name of a-z, 0-9 and _",
                                      most_bodies));
    }
    refuse_unfit_run(keys, modules, settings.mesh);
    if (keys.require<Vec3>("position") == Vec3{} && has_central_star(input, modules)) {
      keys.reject("position", "the star lies there; move the body");
    }
    const double softening = 1e-3 * bodies.emplace_back(read_body(name, keys, settings)).softening;
    mutual_softening = bodies.size() == 1 ? softening : std::min(mutual_softening, softening);
  }
  const bool lopsided_gas = settings.self_gravity.acts() && is_whole_turn(settings.mesh);
  if (!bodies.empty() || lopsided_gas) {
    constant = input.section("gravity").get("constant", 1.0, positive);
    indirect = has_central_star(input, modules) && input.section("gravity").get("indirect", true);
  }
}

std::vector<std::string> continue_bodies(const Section& problem, const EarlierRun& earlier,
                                         double time) {
  Input input = problem.input();
  std::vector<std::string> replaced;
  for (const std::string& name : earlier.tables("body")) {
    const std::string table = "body." + name + ".";
    for (const char* key : {"position", "velocity", "eccentricity", "mass", "growth_time"}) {
      replaced.push_back(table + key);
    }
    const auto setting = [&](const char* key) {
      return std::stod(earlier.setting(table + key).value_or("0"));
    };
    const Scalars state = earlier.scalars();
    const std::string prefix = "body_" + name + "_";
    const auto vector = [&](const std::string& key) {
      return fmt::format("[{:.17e}, {:.17e}, {:.17e}]", state.at(prefix + key + "x"),
                         state.at(prefix + key + "y"), state.at(prefix + key + "z"));
    };
    const bool is_placed = input.section("body").section(name).has("position");
    const bool is_known = state.contains(prefix + "x") && time >= setting("growth_time");
    if (!is_placed && !is_known) {
      problem.reject(
          "path",
          fmt::format("only a checkpoint from after its growth holds the state of body.{0}; "
                      "start from one, or give body.{0}.position",
                      name));
    }
    input.add_defaults(
        fmt::format("{}mass = {:.17e}", table,
                    setting("mass") + (is_known ? state.at(prefix + "accreted") : 0)));
    if (!is_placed) {
      input.add_defaults(fmt::format("{0}position = {1}\n{0}velocity = {2}", table, vector(""),
                                     vector("velocity_")));
    }
  }
  return replaced;
}

void start_bodies(const Input& input, Settings& settings) {
  const BodySystem system(settings, {}, 0);
  for (int n = 0; Body& body : settings.bodies.bodies) {
    const Section keys = input.section("body").section(body.name);
    warn_of_doubts(keys, body, settings);
    const Vec3 circular = system.circular_velocity(n++);
    if (const std::optional<Vec3> given = keys.find<Vec3>("velocity")) {
      body.start.velocity = *given;
      continue;
    }
    const bool can_be_eccentric = settings.frame.shear == 0;
    const double eccentricity =
        can_be_eccentric ? keys.get("eccentricity", 0.0, between(0, 0.999)) : 0;
    const Vec3 frame =
        settings.frame.rotation * Vec3{-body.start.position.y, body.start.position.x, 0};
    body.start.velocity = circular + (std::sqrt(1 + eccentricity) - 1) * (circular + frame);
  }
}

}  // namespace lodestone::mhd::detail
