// A new MHD problem: a lattice of magnetic islands, pushed so that they merge.

#include <cmath>
#include <lodestone/mhd.hpp>

using namespace lodestone;

struct Islands : mhd::Problem {
  double push;

  explicit Islands(const Section& keys) : push(keys.get("push", 0.05)) {
    keys.input().add_defaults("mesh.cells = [96, 96, 1]\ntime.end = 1.5");
  }

  void initialize(const mhd::InitialState& initial) const override {
    const double k = 4 * M_PI;
    const double speed = push;  // a kernel cannot reach a member of a host object
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double flux = std::cos(k * r.x) - std::cos(k * r.y);
      const Vec3 flow = std::sin(k * (r.x + r.y) / 2) * Vec3{1, -1, 0};
      return mhd::Primitive{
          .density = 1, .pressure = 1 + flux * flux / 2, .velocity = speed * flow};
    });
    initial.add_curl(
        KOKKOS_LAMBDA(Vec3 r) { return Vec3{0, 0, (std::cos(k * r.x) - std::cos(k * r.y)) / k}; });
  }
};

int main(int argc, char** argv) {
  mhd::Modules modules = mhd::builtin_modules();
  modules.problems.add<Islands>("islands");
  return run_app(argc, argv, mhd::app("new_problem", "islands", modules));
}
