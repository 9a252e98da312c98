// Gas that gravity holds at rest or in orbit.

#include <fmt/format.h>

#include <cmath>

#include "discs/central_mass.hpp"
#include "discs/local_gas.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Isothermal or polytropic, in any external potential.
class Atmosphere final : public Problem {
 public:
  explicit Atmosphere(const Section& keys)
      : density_(keys.get("density", 1.0, positive)),
        temperature_(read_pressure(keys, "temperature", 1.0)),
        index_(keys.find<double>("index", above(-1))),
        base_(keys.find<Vec3>("base")),
        field_(read_field(keys, "field", {})) {
    keys.input().add_defaults(R"(
      mesh = { cells = [32, 64, 1], boundary = ["periodic", "reflecting", "periodic"] }
      time.end = 10.0
      gravity.potentials = ["uniform"]
      potential.uniform.acceleration = [0, -1, 0]
    )");
    if (index_ && is_isothermal(keys.input())) {
      keys.reject("index", "mhd.eos is isothermal, so the gas cannot be a polytrope");
    }
  }

  void initialize(const InitialState& initial) const override {
    const ExternalPotential potential = initial.potential();
    const Vec3 base = base_.value_or(initial.mesh().lower);
    const Vec3 field = field_;
    const double density = density_;
    const double temperature = temperature_;
    const double cooling = index_ ? 1 / (*index_ + 1) : 0;
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double height = (potential(r) - potential(base)) / temperature;
      const double ratio = 1 - cooling * height;
      const double pressure =
          density * temperature * (cooling == 0 ? std::exp(-height) : std::pow(ratio, 1 / cooling));
      return Primitive{pressure / (temperature * ratio), pressure, {}, field};
    });
  }

 private:
  double density_;
  double temperature_;
  std::optional<double> index_;
  std::optional<Vec3> base_;
  Vec3 field_;
};

/// Of one temperature, round a point mass, with a density in the midplane of radius^-slope.
class Disc final : public Problem {
 public:
  explicit Disc(const Section& keys)
      : keys_(keys), density_(keys.get("density", 1.0, positive)), slope_(keys.get("slope", 1.0)) {
    Input input = keys.input();
    input.add_defaults(R"(
      mesh = { geometry = "cylindrical", cells = [64, 128, 1] }
      time.end = 62.83185307179586
      gravity.potentials = ["point_mass"]
      eos.isothermal.sound_speed = 0.1
    )");
    if (read_geometry(input) == Geometry::cartesian) {
      keys.reject("name", "this problem needs a cylindrical or spherical mesh.geometry");
    }
    input.add_defaults(read_geometry(input) == Geometry::cylindrical ? R"([mesh]
      lower = [0.5, 0, -0.2]
      upper = [2, 6.2832, 0.2]
    )"
                                                                     : R"([mesh]
      lower = [0.5, 1.3707963267948966, 0]
      upper = [2, 1.7707963267948966, 6.2832]
    )");
    input.add_defaults(default_boundaries(input));
    temperature_ = read_temperature(keys);
    strength_ = input.section("potential").section("point_mass").get("strength", 1.0, positive);
    rotation_ = input.section("frame").get("rotation", 0.0);
  }

  /// The exact balance of Nelson, Gressel and Umurhan (2013).
  void initialize(const InitialState& initial) const override {
    const Geometry geometry = initial.mesh().geometry;
    const double at_one = density_;
    const double slope = slope_;
    const TemperatureLaw law = temperature_;
    const double strength = strength_;
    const double rotation = rotation_;
    initial.set(KOKKOS_LAMBDA(Vec3 position) {
      const double arm = distance_from_axis(geometry, position);
      const double distance =
          geometry == Geometry::spherical ? position.x : std::hypot(arm, position.z);
      const double temperature = law(arm);
      const double rise = strength * (1 / arm - 1 / distance);
      const double density = at_one * std::pow(arm, -slope) * std::exp(-rise / temperature);
      Primitive gas{density, density * temperature};
      gas.velocity[azimuth_axis(geometry)] =
          std::sqrt(strength / arm - (slope + law.slope) * temperature - law.slope * rise) -
          rotation * arm;
      return gas;
    });
  }

  void validate(const Mesh& mesh) const override {
    const int axis = 3 - azimuth_axis(mesh.geometry);
    const Vec3 r =
        to_cartesian(mesh.geometry, {mesh.centre(0, 0), mesh.centre(1, 0), mesh.centre(2, 0)});
    const double arm = std::hypot(r.x, r.y);
    const double rise = strength_ * (1 / arm - 1 / std::hypot(arm, r.z));
    if (!mesh.active(axis) && rise > 2 * temperature_(arm)) {
      keys_.input().section("mesh").reject(
          "lower", fmt::format("the one cell along {} lies far above the disc; put the midplane "
                               "half way to mesh.upper",
                               "xyz"[axis]));
    }
  }

 private:
  /// An end that lies in the midplane stands for the other half of the disc.
  static std::string default_boundaries(const Input& input) {
    const bool spherical = read_geometry(input) == Geometry::spherical;
    const auto end = [&](const char* key) {
      const Vec3 corner = input.section("mesh").require<Vec3>(key);
      return (spherical ? std::abs(corner.y - 0.25 * two_pi) < 1e-4 : corner.z == 0) ? "mirror"
                                                                                     : "fixed";
    };
    const std::string ends = fmt::format("['{}', '{}']", end("lower"), end("upper"));
    return fmt::format("new_run.mesh.boundary = ['fixed', {}, {}]", spherical ? ends : "'periodic'",
                       spherical ? "'periodic'" : ends);
  }

  static TemperatureLaw read_temperature(const Section& keys) {
    const Input input = keys.input();
    const double at_one = read_pressure(keys, "temperature", 0.01);
    if (!has_gas(input, local_gas_name)) {
      return {at_one, is_isothermal(input) ? 0 : keys.get("temperature_slope", 0.0)};
    }
    if (const Section gas = input.section("eos").section(local_gas_name); gas.has("sound_speed")) {
      gas.reject("sound_speed",
                 "the problem \"disc\" needs aspect_ratio and flaring in its place; or start from "
                 "the problem \"formula\"");
    }
    return read_flared_disc(input);
  }

  Section keys_;
  double density_;
  double slope_;
  TemperatureLaw temperature_{};
  double strength_;
  double rotation_;
};

}  // namespace

void add_equilibria(Problems& problems) {
  problems.add<Atmosphere>("atmosphere");
  problems.add<Disc>("disc");
}

}  // namespace lodestone::mhd::detail
