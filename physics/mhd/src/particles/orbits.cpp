#include "particles/orbits.hpp"

namespace lodestone::mhd::detail {

Drift make_drift(const Settings& settings, double dt, double direction) {
  const Mesh& mesh = settings.mesh;
  const auto moves = [&](int axis) { return mesh.active(axis) ? 1.0 : 0.0; };
  return {mesh.geometry,
          settings.frame.rotation,
          {moves(0), moves(1), moves(2)},
          CircularOrbit(settings, direction),
          0.5 * dt};
}

void drift_to_gas(Workspace& work, const ParticleGrid& grid, const Drift& drift, double middle,
                  Particles& particles) {
  const ParticleView view = particles.view();
  for_each_particle(
      "lodestone::mhd::drift", particles.size(), KOKKOS_LAMBDA(int n) {
        const Phase now = drift({view.position(n), view.velocity(n)});
        view.set_position(n, now.position + drift.lead(now.position));
        view.set_velocity(n, now.velocity);
      });
  particles.settle(grid, work.domain.communicator(), slide_at(work, middle));
}

}  // namespace lodestone::mhd::detail
