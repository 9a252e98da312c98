// A new solver on lodestone::core alone: a dam break in shallow water, with first-order Rusanov
// fluxes. MPI, boundaries, snapshots, restart and fault reports follow from the declaration.
// With `refinable` and a FluxCorrection it also runs on a mesh that adapts: refinement.levels=2.

#include <cmath>
#include <lodestone/core.hpp>

using namespace lodestone;

/// Depth, and the discharge along x and y.
KOKKOS_INLINE_FUNCTION Vec3 water(const Fields& u, Index at) {
  return {u(0, at), u(1, at), u(2, at)};
}

KOKKOS_INLINE_FUNCTION double wave_speed(Vec3 q, int axis, double gravity) {
  return std::fabs(q[1 + axis] / q[0]) + std::sqrt(gravity * q[0]);
}

KOKKOS_INLINE_FUNCTION Vec3 exact_flux(Vec3 q, int axis, double gravity) {
  Vec3 flux = q[1 + axis] / q[0] * q;
  flux[1 + axis] += gravity * q[0] * q[0] / 2;
  return flux;
}

/// Through the lower face of cell `at`.
KOKKOS_INLINE_FUNCTION Vec3 face_flux(const Fields& u, Index at, int axis, double gravity) {
  const Vec3 left = water(u, at - along(axis));
  const Vec3 right = water(u, at);
  const double speed = std::fmax(wave_speed(left, axis, gravity), wave_speed(right, axis, gravity));
  return 0.5 * (exact_flux(left, axis, gravity) + exact_flux(right, axis, gravity) -
                speed * (right - left));
}

class ShallowWater : public Solver {
 public:
  explicit ShallowWater(const Input& input)
      : gravity_(input.section("water").get("gravity", 9.81, positive)) {}

  Declaration declare() const override {
    return {.fields = {{.name = "depth", .unit = "m"},
                       {.name = "discharge_x", .unit = "m**2/s", .vector_axis = 0},
                       {.name = "discharge_y", .unit = "m**2/s", .vector_axis = 1}}};
  }

  std::optional<Refinable> refinable() const override { return Refinable{.watched = {"depth"}}; }

  void allocate(Domain& domain) override {
    next_ = domain.make_fields("water::next", 3);
    levels_ = FluxCorrection(domain, 3);
  }

  void initialize(Domain& domain) override {
    const Fields u = domain.state();
    const Metric metric = domain.metric();
    for_each(
        "water::initialize", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
          const Vec3 r = metric.position(at);
          u(0, at) = std::hypot(r.x - 0.5, r.y - 0.5) < 0.2 ? 2 : 1;
        });
  }

  double max_time_step(const Domain& domain) override {
    const Fields u = domain.state();
    const Metric metric = domain.metric();
    const double g = gravity_;
    return 0.8 / max_over(
                     "water::time_step", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
                       return wave_speed(water(u, at), 0, g) * metric.per_length(0, at) +
                              wave_speed(water(u, at), 1, g) * metric.per_length(1, at);
                     });
  }

  void advance(Domain& domain, double /*time*/, double dt) override {
    const Fields u = domain.state();
    const Fields next = next_;
    const Metric metric = domain.metric();
    const Surfaces surfaces = levels_.fluxes();
    const double g = gravity_;
    domain.fill_ghosts(u);
    for_each(
        "water::advance", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
          Vec3 q = water(u, at);
          for (int axis = 0; axis < 2; ++axis) {
            const Vec3 lower = face_flux(u, at, axis, g);
            const Vec3 upper = face_flux(u, at + along(axis), axis, g);
            q = q - dt * metric.per_length(axis, at) * (upper - lower);
            for (int n = 0; n < 3; ++n) {
              surfaces.record(axis, n, at, lower[n]);
              surfaces.record(axis, n, at + along(axis), upper[n]);
            }
          }
          for (int n = 0; n < 3; ++n) {
            next(n, at) = q[n];
          }
        });
    levels_.correct(next, 0, 3, dt);
    std::swap(domain.state(), next_);
  }

  std::vector<Diagnostic> diagnose(const Domain& domain) const override {
    const Fields u = domain.state();
    const Metric metric = domain.metric();
    const auto in_cell = KOKKOS_LAMBDA(Index at) { return u(0, at) * metric.area(2, at); };
    return {{"volume", sum_over("water::volume", domain.block().interior(), in_cell)}};
  }

 private:
  double gravity_;
  Fields next_;
  FluxCorrection levels_;
};

int main(int argc, char** argv) {
  return run_app(
      argc, argv,
      {.name = "shallow_water",
       .summary = "A dam break in a square tank.",
       .make_solver = [](const Input& input) { return std::make_unique<ShallowWater>(input); },
       .defaults = "mesh = { cells = [200, 200, 1], boundary = 'reflecting' }\ntime.end = 0.1"});
}
