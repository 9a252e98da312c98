#include "settings.hpp"

#include <fmt/format.h>

#include "start/spots.hpp"

namespace lodestone::solar::detail {
namespace {

constexpr double solar_gravity = 2.74e4;

void read_ends(const Section& keys, Settings& settings) {
  const std::map<std::string, End> ends{{"periodic", End::periodic},
                                        {"open", End::open},
                                        {"closed", End::closed},
                                        {"driven", End::driven}};
  const Mesh& mesh = settings.mesh;
  const auto& [bottom, top] = mesh.boundary[2];
  if (!mesh.periodic(0) || !mesh.periodic(1) || !ends.contains(bottom) || !ends.contains(top) ||
      top == "driven") {
    keys.reject(
        "boundary",
        "make x and y periodic, the bottom open, closed or driven, and the top open or closed");
  }
  if (mesh.cells.z < 4) {
    keys.reject("cells", "z is the vertical: give it at least 4 cells");
  }
  settings.bottom = ends.at(bottom);
  settings.top = ends.at(top);
}

void check_inflow(const Section& keys, const Settings& settings) {
  const eos::Gas gas = settings.gas->host();
  const auto [density, energy] =
      gas.state_at(*settings.bottom_pressure, *settings.bottom_entropy, {1e-6, 5e12});
  constexpr double atomic_gas = 1.75e12;  // molecular inflows belong to a star with its own keys
  const double least =
      std::max(settings.limits.energy_floor, settings.opacity && !settings.star ? atomic_gas : 0);
  if (!(energy > least) || eos::Gas::outside(gas.locate(density, energy))) {
    keys.reject("entropy",
                "at bottom.pressure this gas is too cold, or outside its table; "
                "each table has its own zero of entropy, and the Sun has 1.7205e9 in 'saha'");
  }
}

/// The layer that holds the height under `key`.
std::optional<int> find_level(const Section& keys, const char* key, const Mesh& mesh) {
  const auto height = keys.find<double>(key, between(mesh.lower.z, mesh.upper.z));
  if (!height) {
    return std::nullopt;
  }
  return std::min(static_cast<int>((*height - mesh.lower.z) / mesh.spacing(2)), mesh.cells.z - 1);
}

Additions read_additions(const Section& keys, const Mesh& mesh) {
  Additions added{.stirring = {keys.get("field", Vec3{}), keys.get("arcade", 0.0),
                               keys.get("noise", 0.0, at_least(0)), 0}};
  if (added.stirring.noise > 0) {
    added.stirring.seed = keys.get<std::int64_t>("seed", 1);
  }
  const Input input = keys.input();
  if (input.section("").has("magnetogram")) {
    added.magnetogram = read_magnetogram(input.section("magnetogram").fixed(), mesh);
  }
  added.spots = read_spots(input.section("spot").fixed(), mesh);
  if (added.magnetogram || !added.spots.empty()) {
    added.surface_level = find_level(keys, "surface_height", mesh);
    if (mesh.periodic(2)) {
      input.section("mesh").reject("boundary", "a magnetogram or a spot needs a bottom and a top");
    }
  }
  return added;
}

void read_bottom(Input input, Settings& settings) {
  const Section keys = input.section("bottom");
  // A problem may have built its first state on these, whatever the boundary.
  settings.bottom_pressure = keys.find<double>("pressure", positive);
  settings.bottom_entropy = keys.find<double>("entropy");
  if (settings.bottom == End::driven) {
    settings.driving = read_bottom_maps(keys, settings.mesh);
  } else if (keys.has("path") && !keys.is_inherited("path")) {
    keys.reject("path",
                "maps need a driven bottom: make the last mesh.boundary [\"driven\", \"open\"]");
  }
  const bool sets_temperature = settings.driving && settings.driving->given[mapped::temperature];
  if (settings.bottom_pressure && settings.bottom_entropy && !sets_temperature) {
    check_inflow(keys, settings);
  }
  if (input.section("").has("emergence")) {
    if (settings.bottom != End::open) {
      input.section("mesh").reject("boundary", "the tube of [emergence] needs an open bottom");
    }
    settings.driving = read_emergence(input.section("emergence"), settings.mesh);
  }
  if (const std::vector<Spot>& spots = settings.additions.spots; !spots.empty()) {
    const auto strength = [](const Spot& spot) { return std::abs(spot.bottom_field); };
    input.add_defaults(fmt::format("bottom.holding_field = {:e}",
                                   0.3 * strength(std::ranges::min(spots, {}, strength))));
  }
  if (settings.has_open_bottom()) {
    settings.holding_field = keys.find<double>("holding_field", positive);
  }
}

void read_top(const Section& keys, Settings& settings) {
  const bool is_active = settings.additions.magnetogram || !settings.additions.spots.empty() ||
                         (settings.driving && settings.driving->emergence);
  settings.potential_field =
      keys.choose<bool>("field", {{"vertical", false}, {"potential", true}},
                        settings.corona || is_active ? "potential" : "vertical");
  if (const double hot = keys.get("temperature", 0.0, at_least(0)); hot > 0) {
    constexpr double coronal_density = 1e-15;
    settings.top_energy =
        settings.gas->host().energy_where(eos::log_temperature, std::log(hot), coronal_density);
  }
}

/// The gas, its opacity and the star, none of which depends on the mesh.
void read_matter(Input input, const Modules& modules, Settings& settings) {
  const Section keys = input.section("solar");
  settings.gravity = keys.get("gravity", solar_gravity, at_least(0));
  settings.metallicity = eos::read_metallicity(keys);
  input.add_defaults(
      fmt::format("eos.saha.metallicity = {0}\nopacity = {{ grey.metallicity = {0}, "
                  "four_bin.metallicity = {0} }}",
                  settings.metallicity));
  const std::string gas = keys.one_of("eos", modules.equations_of_state.names(), "saha");
  settings.gas = modules.equations_of_state.make(gas, input.section("eos").section(gas));
  if (const Section radiation = input.section("radiation"); radiation.get("enabled", true)) {
    const std::string name = radiation.one_of("opacity", modules.opacities.names(), "grey");
    settings.opacity = modules.opacities.make(name, input.section("opacity").section(name));
    settings.radiation_bits = read_precision(radiation, 64);
  }
  if (settings.metallicity != 0 && (gas == "muram" || gas == "ideal")) {
    keys.reject("metallicity", "only solar.eos = \"saha\" follows it; leave it out");
  }
  if (keys.find<double>("effective_temperature")) {
    if (!settings.opacity) {
      keys.reject("effective_temperature", "it needs radiation; leave it out");
    }
    settings.star =
        model_star(keys, settings.gas->host(), settings.opacity->host(), settings.gravity,
                   input.section("bottom").find<double>("pressure", positive));
  }
}

void check_mesh_for_radiation(const Section& keys, const Mesh& mesh) {
  if (mesh.periodic(2)) {
    keys.reject("boundary", "radiation needs a bottom and a top; or set radiation.enabled = false");
  }
  for (int axis = 0; axis < 2; ++axis) {
    if (mesh.active(axis) && mesh.spacing(2) > 8 * mesh.spacing(axis)) {
      keys.reject("upper", "for radiation, make cells at most 8 times as high as wide");
    }
  }
}

void read_corona(const Input& input, const Modules& modules, Settings& settings) {
  const Section keys = input.section("corona");
  settings.corona = keys.get("enabled", false);
  if (settings.corona) {
    settings.conductivity = keys.get("conductivity", 1e-6, at_least(0));
    const std::string name = keys.one_of("losses", modules.losses.names(), "klimchuk");
    settings.losses = modules.losses.make(name, input.section("losses").section(name));
  }
}

Limits read_limits(const Section& keys, const Settings& settings) {
  // A corona that is driven may flare.
  const int heat = !settings.corona ? 0 : (settings.bottom == End::driven ? 2 : 1);
  const double floor = keys.get("energy_floor", settings.gas->energy_floor, positive);
  const double vigour =
      settings.star ? std::pow(settings.star->effective_temperature / 5772, 4) : 1;
  const double interior = 1e-6 * settings.share_of_solar_gravity();
  return {
      keys.get("density_floor", 1e-18, positive), floor,
      keys.get("energy_cap", std::array{1e13, 1e15, 1e17}.at(heat), above(floor)),
      keys.get("speed_cap", std::max(std::array{2e6, 2e7, 3e8}.at(heat), 2e6 * vigour), positive),
      settings.star ? std::min(interior, 2 * settings.star->surface_density) : interior};
}

std::optional<Ambipolar> read_ambipolar(const Input& input) {
  const Section keys = input.section("ambipolar");
  if (!keys.get("enabled", false)) {
    return std::nullopt;
  }
  return Ambipolar{keys.get("cross_section", 5e-15, positive),
                   input.section("limits").get("ambipolar_cap", 1e14, positive)};
}

std::optional<int> read_budget_level(const Section& keys, const Settings& settings) {
  const bool is_active = settings.corona || settings.driving || settings.ambipolar;
  if (!keys.get("budget", is_active || keys.has("budget_height"))) {
    return std::nullopt;
  }
  return find_level(keys, "budget_height", settings.mesh).value_or(0);
}

/// The built-in problem takes its box from the star. Any other may bring the star's keys itself.
void read_problem_and_matter(Input input, const Modules& modules, Settings& settings) {
  const bool follows_star = settings.problem_name == "stratified";
  if (follows_star) {
    read_matter(input, modules, settings);
    if (settings.star) {
      input.add_defaults(settings.star->box_defaults());
    }
  }
  settings.problem = modules.problems.make(settings.problem_name, settings.problem_keys);
  input.add_defaults("mesh.boundary = ['periodic', 'periodic', 'open']");
  if (!follows_star) {
    read_matter(input, modules, settings);
  }
}

}  // namespace

Settings::Settings(const Input& input, const Modules& modules)
    : problem_keys(input.section("problem")),
      problem_name(problem_keys.one_of("name", modules.problems.names(), "stratified")) {
  read_problem_and_matter(input, modules, *this);
  mesh = read_mesh(input, boundary_names);
  read_ends(input.section("mesh"), *this);
  if (opacity) {
    check_mesh_for_radiation(input.section("mesh"), mesh);
  }
  if (star && !has_open_bottom()) {
    input.section("solar").reject("effective_temperature",
                                  "only an open bottom can set it; leave it out");
  }
  additions = read_additions(problem_keys, mesh);
  read_corona(input, modules, *this);
  limits = read_limits(input.section("limits"), *this);
  read_bottom(input, *this);
  if (top != End::periodic) {
    read_top(input.section("top"), *this);
  }
  ambipolar = read_ambipolar(input);
  budget_level = read_budget_level(input.section("output"), *this);
  shortest_radiative_step = input.section("radiation").find<double>("shortest_step", at_least(0));
  cfl = input.section("time").get("cfl", 1.5, between(1e-4, 2));
  const Section keys = input.section("solar");
  alfven_limit = keys.get("alfven_limit", corona ? 1e7 : 6e6, positive);
  diffusion = keys.get("diffusion", true);
  // The brake acts alike on a whole layer, so beside a rising filament it would empty the corona.
  damping = keys.get("damping",
                     opacity && (is_fed_by_convection() || (bottom == End::closed && !corona)));
  cleaning_iterations = keys.get("cleaning_iterations", 5, between(0, 100));
}

bool Settings::is_fed_by_convection() const {
  return has_open_bottom() &&
         !(driving && (driving->given[mapped::temperature] || driving->is_wall));
}

double Settings::share_of_solar_gravity() const {
  return gravity > 0 ? std::min(gravity / solar_gravity, 1.0) : 1;
}

Sponge Settings::sponge(const Block& block) const {
  constexpr double share_of_height = 0.02;
  return {static_cast<double>(mesh.cells.z - block.offset.z),
          top == End::periodic ? 0 : 1 / (share_of_height * mesh.cells.z)};
}

}  // namespace lodestone::solar::detail
