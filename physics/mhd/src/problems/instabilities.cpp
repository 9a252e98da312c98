// Flows that make small scales by themselves, and so suit a mesh that adapts.

#include <cmath>

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Two smooth shear layers, at a quarter and at three quarters of y, in a periodic box.
class KelvinHelmholtz final : public Problem {
 public:
  explicit KelvinHelmholtz(const Section& keys)
      : outer_{
            1, read_pressure(keys, "pressure", 2.5), {}, read_field(keys, "field", {0.02, 0, 0})},
        inner_density_(keys.get("inner_density", 2.0, positive)),
        speed_(keys.get("speed", 0.5)),
        width_(keys.get("width", 0.01, positive)),
        amplitude_(keys.get("amplitude", 0.01)) {
    require_cartesian(keys);
    keys.input().add_defaults("mesh.cells = [128, 128, 1]\ntime.end = 1.5");
  }

  void initialize(const InitialState& initial) const override {
    const Vec3 lower = initial.mesh().lower;
    const Vec3 size = initial.mesh().upper - lower;
    const Primitive outer = outer_;
    const double contrast = inner_density_ - 1;
    const double speed = speed_;
    const double width = width_;
    const double amplitude = amplitude_;
    const auto from_layer = KOKKOS_LAMBDA(Vec3 r) {
      return 0.25 * size.y - std::fabs(r.y - lower.y - 0.5 * size.y);
    };
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double side = std::tanh(from_layer(r) / width);
      const double reach = from_layer(r) / (0.05 * size.y);
      Primitive gas = outer;
      gas.density += contrast * 0.5 * (1 + side);
      gas.velocity = {
          speed * side,
          amplitude * std::sin(2 * two_pi * (r.x - lower.x) / size.x) * std::exp(-reach * reach),
          0};
      return gas;
    });
    initial.set_scalars(KOKKOS_LAMBDA(Vec3 r, int /*index*/) {
      return 0.5 * (1 + std::tanh(from_layer(r) / width));
    });
  }

 private:
  Primitive outer_;
  double inner_density_;
  double speed_;
  double width_;
  double amplitude_;
};

/// A Harris sheet along x, in which the gas's pressure makes up for the field's at one temperature.
class CurrentSheet final : public Problem {
 public:
  explicit CurrentSheet(const Section& keys)
      : width_(keys.get("width", 0.05, positive)),
        beta_(keys.get("beta", 1.0, positive)),
        guide_field_(keys.get("guide_field", 0.0)),
        amplitude_(keys.get("amplitude", 1e-3)) {
    require_cartesian(keys);
    require_field(keys);
    if (is_isothermal(keys.input())) {
      if (keys.has("beta")) {
        keys.reject("beta",
                    "an isothermal gas has twice the square of its sound speed, so leave it out");
      }
      beta_ = 2 * std::pow(read_sound_speed(keys.input()), 2);
    }
    keys.input().add_defaults(R"(
      mesh = { cells = [64, 64, 1], lower = [-0.5, -0.5, 0], upper = [0.5, 0.5, 1], boundary = ["periodic", "reflecting", "periodic"] }
      time.end = 6)");
  }

  void initialize(const InitialState& initial) const override {
    const Mesh& mesh = initial.mesh();
    const Vec3 size = mesh.upper - mesh.lower;
    const Vec3 middle = 0.5 * (mesh.lower + mesh.upper);
    const double width = width_;
    const double beta = beta_;
    const double guide_field = guide_field_;
    const double amplitude = amplitude_;
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double field = std::tanh((r.y - middle.y) / width);
      const double density = 1 + (1 - field * field) / beta;
      return Primitive{density, 0.5 * beta * density, {}, {field, 0, guide_field}};
    });
    initial.add_curl(KOKKOS_LAMBDA(Vec3 r) {
      const Vec3 d = r - middle;
      return Vec3{
          0, 0,
          amplitude * std::cos(two_pi * d.x / size.x) * std::cos(0.5 * two_pi * d.y / size.y)};
    });
  }

 private:
  double width_;
  double beta_;
  double guide_field_;
  double amplitude_;
};

/// A uniform, rotating sphere of gas in a thinner medium of the same temperature.
class CloudCore final : public Problem {
 public:
  explicit CloudCore(const Section& keys) {
    require_cartesian(keys);
    keys.input().add_defaults(R"(
      mesh = { cells = [32, 32, 32], lower = [-2, -2, -2], upper = [2, 2, 2], boundary = "diode" }
      mhd.eos = "isothermal"
      eos.isothermal.sound_speed = 0.6
      gravity.self = "isolated"
      time.end = 0.55)");
    radius_ = keys.get("radius", 1.0, positive);
    const double density = keys.get("density", 1.0, positive);
    const double pressure = read_pressure(keys, "pressure", 0.36 * density);
    core_ = {density, pressure, {}, read_field(keys, "field", {0, 0, 0.5})};
    contrast_ = keys.get("contrast", 10.0, at_least(1));
    rotation_ = keys.get("rotation", 0.3);
  }

  void initialize(const InitialState& initial) const override {
    const Vec3 middle = 0.5 * (initial.mesh().lower + initial.mesh().upper);
    const Primitive core = core_;
    const double radius = radius_;
    const double least = 1 / contrast_;
    const double rotation = rotation_;
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const Vec3 d = r - middle;
      const double inside = 0.5 * (1 - std::tanh(10 * (std::sqrt(dot(d, d)) / radius - 1)));
      const double share = least + (1 - least) * inside;
      return Primitive{share * core.density, share * core.pressure,
                       inside * rotation * Vec3{-d.y, d.x, 0}, core.field};
    });
  }

 private:
  double radius_;
  Primitive core_;
  double contrast_;
  double rotation_;
};

}  // namespace

void add_instabilities(Problems& problems) {
  problems.add<KelvinHelmholtz>("kelvin_helmholtz");
  problems.add<CurrentSheet>("current_sheet");
  problems.add<CloudCore>("cloud_core");
}

}  // namespace lodestone::mhd::detail
