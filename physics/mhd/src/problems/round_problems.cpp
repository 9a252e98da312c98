// Problems set by the distance from the middle of the mesh.

#include <cmath>

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

Vec3 middle(const Mesh& mesh) { return 0.5 * (mesh.lower + mesh.upper); }

KOKKOS_FUNCTION double distance_in_plane(Vec3 r) { return std::sqrt(r.x * r.x + r.y * r.y); }

class FieldLoop final : public Problem {
 public:
  explicit FieldLoop(const Section& keys)
      : amplitude_(keys.get("amplitude", 1e-3)),
        radius_(keys.get("radius", 0.3, positive)),
        velocity_(keys.get("velocity", Vec3{2, 1, 0})) {
    keys.input().add_defaults(R"(
      mesh = { cells = [128, 64, 1], upper = [2.0, 1.0, 1.0] }
      time.end = 1.0
    )");
  }

  void initialize(const InitialState& initial) const override {
    const Vec3 centre = middle(initial.mesh());
    const Vec3 velocity = velocity_;
    const double amplitude = amplitude_;
    const double radius = radius_;
    initial.set(KOKKOS_LAMBDA(Vec3 /*r*/) { return Primitive{1, 1, velocity}; });
    initial.add_curl(KOKKOS_LAMBDA(Vec3 r) {
      return Vec3{0, 0, amplitude * std::fmax(radius - distance_in_plane(r - centre), 0.0)};
    });
  }

 private:
  double amplitude_;
  double radius_;
  Vec3 velocity_;
};

/// A dense disc spinning in a uniform field, with a taper to the gas at rest.
class Rotor final : public Problem {
 public:
  explicit Rotor(const Section& keys)
      : radius_(keys.get("radius", 0.1, positive)),
        speed_(keys.get("speed", 2.0)),
        field_(keys.get("field", Vec3{2.5 * std::numbers::inv_sqrtpi, 0, 0})) {
    keys.input().add_defaults(R"(
      mesh = { cells = [256, 256, 1], boundary = ["outflow", "outflow", "periodic"] }
      time.end = 0.15
      mhd.gamma = 1.4
    )");
  }

  void initialize(const InitialState& initial) const override {
    const Vec3 centre = middle(initial.mesh());
    const Vec3 field = field_;
    const double radius = radius_;
    const double speed = speed_;
    initial.set(KOKKOS_LAMBDA(Vec3 position) {
      const Vec3 r = position - centre;
      const double distance = distance_in_plane(r);
      const double inside = std::fmin(std::fmax((1.15 - distance / radius) / 0.15, 0.0), 1.0);
      const double spin = inside * speed / std::fmax(distance, radius);
      return Primitive{1 + 9 * inside, 1, {-spin * r.y, spin * r.x, 0}, field};
    });
  }

 private:
  double radius_;
  double speed_;
  Vec3 field_;
};

class Blast final : public Problem {
 public:
  explicit Blast(const Section& keys)
      : radius_(keys.get("radius", 0.1, positive)),
        inner_pressure_(keys.get("inner_pressure", 10.0, positive)),
        outside_{keys.get("density", 1.0, positive),
                 keys.get("pressure", 0.1, positive),
                 {},
                 keys.get("field", Vec3{std::numbers::sqrt2 / 2, std::numbers::sqrt2 / 2, 0})} {
    keys.input().add_defaults("mesh.cells = [128, 128, 1]\ntime.end = 0.2");
    if (const auto beta = keys.find<double>("beta", positive)) {
      const double squared = dot(outside_.field, outside_.field);
      if (squared == 0) {
        keys.reject("beta", "it scales problem.field, so that must not be zero");
      }
      outside_.field = std::sqrt(2 * outside_.pressure / (*beta * squared)) * outside_.field;
    }
  }

  void initialize(const InitialState& initial) const override {
    const Vec3 centre = middle(initial.mesh());
    const double radius = radius_;
    const Primitive outside = outside_;
    const Primitive inside{outside.density, inner_pressure_, {}, outside.field};
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      return dot(r - centre, r - centre) < radius * radius ? inside : outside;
    });
  }

 private:
  double radius_;
  double inner_pressure_;
  Primitive outside_;
};

}  // namespace

void add_round_problems(Problems& problems) {
  problems.add<FieldLoop>("field_loop");
  problems.add<Rotor>("rotor");
  problems.add<Blast>("blast");
}

}  // namespace lodestone::mhd::detail
