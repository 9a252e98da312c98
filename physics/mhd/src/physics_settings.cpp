#include "physics_settings.hpp"

#include <algorithm>
#include <cmath>

namespace lodestone::mhd::detail {
namespace {

int count_periodic_axes(const Mesh& mesh) {
  return mesh.periodic(0) + mesh.periodic(1) + mesh.periodic(2);
}

SelfGravityKind read_self_gravity(const Section& keys, const Mesh& mesh) {
  const auto kind = keys.choose<SelfGravityKind>("self",
                                                 {{"none", SelfGravityKind::none},
                                                  {"periodic", SelfGravityKind::periodic},
                                                  {"isolated", SelfGravityKind::isolated}},
                                                 "none");
  if (kind != SelfGravityKind::none && mesh.curved()) {
    keys.reject("self", "self-gravity needs mesh.geometry = \"cartesian\"");
  }
  if (kind == SelfGravityKind::periodic && count_periodic_axes(mesh) < 3) {
    keys.reject("self", "periodic self-gravity needs a periodic mesh.boundary on every axis");
  }
  if (kind == SelfGravityKind::isolated && count_periodic_axes(mesh) > 0) {
    keys.reject("self",
                "isolated self-gravity needs three dimensions, none with a periodic "
                "mesh.boundary");
  }
  return kind;
}

bool read_shearing_box(const Section& keys, const Mesh& mesh, const GravitySettings& gravity) {
  bool named = false;
  for (int axis = 0; axis < 3; ++axis) {
    const auto ends = std::ranges::count(mesh.boundary.at(axis), shearing_boundary);
    named = named || (ends > 0 && mesh.active(axis));
    if (mesh.active(axis) && ends != 0 && (axis > 0 || ends != 2)) {
      keys.reject("boundary", "\"shearing\" is for both ends of x, and no other axis");
    }
  }
  if (named && (gravity.shear == 0 || gravity.self != SelfGravityKind::none)) {
    keys.reject("boundary",
                "\"shearing\" needs frame.rotation and frame.shear, and cannot be "
                "combined with gravity.self");
  }
  if (named && (!mesh.periodic(1) || mesh.stretched(0) || mesh.stretched(1) || mesh.cells.x < 4)) {
    keys.reject("boundary",
                "\"shearing\" needs a periodic y, no stretching along x or y, and at "
                "least 4 cells along x");
  }
  return named;
}

/// One of each pair of opposite wavenumbers in the band.
std::vector<Index> waves_in_band(const Mesh& mesh, double lowest, double highest) {
  const auto most = [&](int axis) {
    return std::min(static_cast<int>(highest), (mesh.cells[axis] - 1) / 2);
  };
  std::vector<Index> waves;
  for (int x = 0; x <= most(0); ++x) {
    for (int y = x > 0 ? -most(1) : 0; y <= most(1); ++y) {
      for (int z = x > 0 || y > 0 ? -most(2) : 1; z <= most(2); ++z) {
        const double size = std::sqrt(x * x + y * y + z * z);
        if (size >= lowest && size <= highest) {
          waves.push_back({x, y, z});
        }
      }
    }
  }
  return waves;
}

}  // namespace

GravitySettings::GravitySettings(const Input& input, const Modules& modules, const Mesh& mesh)
    : geometry(mesh.geometry),
      potentials(input.section("gravity"), "potentials", modules.potentials,
                 input.section("potential")),
      well_balanced(!potentials.empty() && input.section("gravity").get("well_balanced", true)),
      self(read_self_gravity(input.section("gravity"), mesh)),
      rotation(input.section("frame").get("rotation", 0.0)),
      shear(input.section("frame").get("shear", 0.0)),
      shearing_box(!modules.boundaries.contains(shearing_boundary) &&
                   read_shearing_box(input.section("mesh"), mesh, *this)) {
  if (self != SelfGravityKind::none) {
    constant = input.section("gravity").get("constant", 1.0, positive);
    tolerance = input.section("gravity").get("tolerance", 1e-8, between(1e-10, 1e-2));
  }
  if (shear != 0 && (rotation == 0 || mesh.curved())) {
    input.section("frame").reject("shear",
                                  "it needs frame.rotation, and mesh.geometry = \"cartesian\"");
  }
}

DiffusionSettings::DiffusionSettings(const Input& input, const Modules& modules) {
  const Section keys = input.section("diffusion");
  for (std::size_t term = 0; term < laws.size(); ++term) {
    const Section own = keys.section(term_names.at(term));
    const auto coefficient = own.find<double>("coefficient");
    if (!coefficient && !keys.has(term_names.at(term)) && !own.find<std::string>("law")) {
      continue;
    }
    if (coefficient.value_or(0) < 0 && static_cast<Term>(term) != Term::hall) {
      own.reject("coefficient", "it must not be negative");
    }
    laws.at(term) = modules.diffusivities.make(
        own.one_of("law", modules.diffusivities.names(), "constant"), own);
  }
  if (has_parabolic()) {
    super_steps =
        keys.choose<bool>("integrator", {{"explicit", false}, {"rkl2", true}}, "explicit");
  }
  if (super_steps) {
    most_stages = keys.get("most_stages", 30, between(2, 1000));
  }
}

int DiffusionSettings::count() const {
  return static_cast<int>(
      std::ranges::count_if(laws, [](const auto& law) { return static_cast<bool>(law); }));
}

std::optional<DrivingSettings> read_driving(const Input& input, const Mesh& mesh) {
  const Section keys = input.section("driving");
  const auto acceleration = keys.find<double>("acceleration", at_least(0));
  if (!acceleration) {
    return std::nullopt;
  }
  if (mesh.curved()) {
    keys.reject("acceleration", "driving needs mesh.geometry = \"cartesian\"");
  }
  const double highest = keys.get("highest", 2.0, between(1, 8));
  const auto waves = waves_in_band(mesh, keys.get("lowest", 1.0, between(1, highest)), highest);
  if (waves.empty()) {
    keys.reject("highest", "no wave from driving.lowest to this fits the mesh; widen the band");
  }
  return DrivingSettings{*acceleration,
                         keys.get("correlation_time", 1.0, at_least(1e-100)),
                         waves,
                         static_cast<int>(highest),
                         keys.get("solenoidal_share", 1.0, between(0, 1)),
                         keys.get<std::int64_t>("seed", 0, at_least(0))};
}

}  // namespace lodestone::mhd::detail
