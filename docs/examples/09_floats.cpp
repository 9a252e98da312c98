// Particles in a solver of your own: floats that drift in steady, periodic eddies and log the way
// that they have gone. Their hand-over between ranks, snapshots and restart come from the core.

#include <cmath>
#include <lodestone/core.hpp>
#include <numbers>
#include <optional>

using namespace lodestone;

/// The current at a position on this rank, from the cells round it.
KOKKOS_INLINE_FUNCTION Vec3 current_at(const ParticleGrid& grid, simd::Values current, Vec3 r) {
  const std::array<double, 2> mean = Cloud(grid.lattice(), grid.locate(r)).mean<2>(current);
  return {mean[0], mean[1], 0};
}

class Floats : public Solver {
 public:
  Declaration declare() const override {
    return {.fields = {{.name = "current_x", .vector_axis = 0},
                       {.name = "current_y", .vector_axis = 1}},
            .particles = {floats_.info()}};
  }

  std::vector<Particles*> particles() override { return {&floats_}; }

  void allocate(Domain& domain) override {
    grid_.emplace(domain, usual_particle_ends(domain.mesh()));
  }

  void initialize(Domain& domain) override {
    const Fields current = domain.state();
    const ParticleGrid grid = *grid_;
    for_each(
        "floats::eddies", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
          const Vec3 phase = 2 * std::numbers::pi * grid.metric().position(at);
          current(0, at) = 0.3 + std::sin(phase.x) * std::cos(phase.y);
          current(1, at) = -std::cos(phase.x) * std::sin(phase.y);
        });
    seed_particles(
        floats_, grid, domain.communicator(), KOKKOS_LAMBDA(Index /*at*/) { return 1; },
        KOKKOS_LAMBDA(const ParticleView& view, int n, Index at, int /*own*/, int /*count*/) {
          view.set_position(n, grid.metric().position(at));
          view.set_velocity(n, {});
          view.value(0, n) = 0;
        });
  }

  double max_time_step(const Domain& domain) override { return 0.5 * domain.mesh().spacing(0); }

  /// The midpoint rule. A float may be on another rank by the middle of the step.
  void advance(Domain& domain, double /*time*/, double dt) override {
    domain.fill_ghosts(domain.state());
    const simd::Values current = domain.state();
    const ParticleGrid grid = *grid_;
    for (const double span : {dt / 2, dt}) {
      const ParticleView view = floats_.view();
      const double gone = span - dt / 2;
      for_each_particle(
          "floats::drift", floats_.size(), KOKKOS_LAMBDA(int n) {
            const Vec3 velocity = current_at(grid, current, view.position(n));
            view.set_position(n, view.position(n) - gone * view.velocity(n) + span * velocity);
            view.set_velocity(n, velocity);
            view.value(0, n) += 2 * gone * std::sqrt(dot(velocity, velocity));
          });
      floats_.settle(grid, domain.communicator());
    }
  }

 private:
  Particles floats_{{.name = "floats", .has_velocity = true, .values = {{.name = "distance"}}}};
  std::optional<ParticleGrid> grid_;
};

int main(int argc, char** argv) {
  return run_app(argc, argv,
                 {.name = "floats",
                  .summary = "Floats in steady eddies.",
                  .make_solver = [](const Input& /*input*/) { return std::make_unique<Floats>(); },
                  .defaults = "mesh.cells = [64, 64, 1]\ntime.end = 1.0"});
}
