#include <cmath>

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

/// 1 / sqrt(4 pi)
constexpr double field_strength = std::numbers::inv_sqrtpi / 2;

void mark_lower_half(const InitialState& initial) {
  initial.set_scalars(KOKKOS_LAMBDA(Vec3 r, int /*index*/) { return r.y < 0.5 ? 1.0 : 0.0; });
}

class OrszagTang2d final : public Problem {
 public:
  explicit OrszagTang2d(const Section& keys) {
    keys.input().add_defaults(R"(
      mesh.cells = [256, 256, 1]
      time = { end = 0.5, integrator = "rk3" }
      mhd.reconstruction = "wenoz"
    )");
    require_cartesian(keys);
  }

  void initialize(const InitialState& initial) const override {
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      return Primitive{.density = 25 / (18 * two_pi),
                       .pressure = 5 / (6 * two_pi),
                       .velocity = {-std::sin(two_pi * r.y), std::sin(two_pi * r.x), 0},
                       .field = {-field_strength * std::sin(two_pi * r.y),
                                 field_strength * std::sin(2 * two_pi * r.x), 0}};
    });
    mark_lower_half(initial);
  }
};

class OrszagTang3d final : public Problem {
 public:
  explicit OrszagTang3d(const Section& keys) {
    keys.input().add_defaults(R"(
      mesh.cells = [64, 64, 64]
      time = { end = 1.0, integrator = "rk3" }
      mhd.reconstruction = "wenoz"
    )");
    require_cartesian(keys);
  }

  void initialize(const InitialState& initial) const override {
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double ripple = 0.2 * std::sin(two_pi * r.z);
      return Primitive{.density = 25.0 / 9,
                       .pressure = 5.0 / 3,
                       .velocity = {-(1 + ripple) * std::sin(two_pi * r.y),
                                    (1 + ripple) * std::sin(two_pi * r.x), ripple},
                       .field = {-field_strength * std::sin(two_pi * r.y),
                                 -field_strength * std::sin(2 * two_pi * r.x), 0}};
    });
    mark_lower_half(initial);
  }
};

}  // namespace

void add_orszag_tang(Problems& problems) {
  problems.add<OrszagTang2d>("orszag_tang_2d");
  problems.add<OrszagTang3d>("orszag_tang_3d");
}

}  // namespace lodestone::mhd::detail
