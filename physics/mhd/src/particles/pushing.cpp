#include "particles/pushing.hpp"

#include "scheme/time_step.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The cells that a particle may cross in a step, along any axis, beyond what its ring slides.
constexpr double most_cells = 0.8;

LODESTONE_INLINE Primitive gas_at(const Cloud& cloud, Values primitives) {
  const std::array<double, primitive_count> w = cloud.mean<primitive_count>(primitives);
  return {w[0], w[1], {w[2], w[3], w[4]}, {w[5], w[6], w[7]}};
}

struct PushParticle {
  ParticleGrid grid;
  ParticleView view;
  Kick kick;
  DeviceRef<ParticlePhysics> physics;
  Values primitives;
  double time;

  /// The module's push lies between two halves of gravity's kick.
  LODESTONE_INLINE void operator()(int n) const {
    const Cloud cloud(grid.lattice(), grid.locate(view.position(n)));
    Phase now{view.position(n) - kick.drift.lead(view.position(n)), view.velocity(n)};
    const Vec3 pull = kick.pull(now.position, cloud);
    const double half_dt = kick.drift.half_dt;
    const auto half = [half_dt](int /*axis*/, double acceleration) {
      return half_dt * acceleration;
    };
    now.velocity = physics->push(
        {now.position, kick.turned(now, pull, half), view.value(particle_mass, n), view.id(n)},
        gas_at(cloud, primitives), time, 2 * half_dt);
    now = kick.drift({now.position, kick.turned(now, pull, half)});
    view.set_position(n, now.position);
    view.set_velocity(n, now.velocity);
  }
};

template <bool AsksModule>
struct PaceOf {
  ParticleGrid grid;
  ParticleView view;
  OrbitalSpeed orbit;
  DeviceRef<ParticlePhysics> physics;
  Values primitives;

  LODESTONE_INLINE std::array<double, 2> operator()(int n) const {
    const Particle own{view.position(n), view.velocity(n),
                       AsksModule ? view.value(particle_mass, n) : 0, AsksModule ? view.id(n) : 0};
    const Location place = grid.locate(own.position);
    const Vec3 relative = orbit.relative(own.velocity, place.cell);
    double rate = 0;
    each_axis([&](auto axis) {
      rate =
          simd::max(rate, simd::abs(relative[axis]) * grid.metric().per_length(axis, place.cell));
    });
    rate *= 1 / most_cells;
    if constexpr (AsksModule) {
      rate = simd::max(
          rate, 1 / physics->max_time_step(own, gas_at(Cloud(grid.lattice(), place), primitives)));
    }
    const double square = square_norm(own.velocity);
    const bool finite = (square + square_norm(own.position)) * 0 == 0;
    return {finite ? rate : +infinity, finite ? square : +infinity};
  }
};

}  // namespace

template <class Real>
void find_primitives(const Workspace& work, const BasicFields<Real>& one,
                     const BasicFields<Real>& other, Values primitives) {
  const GasLaw gas_law = work.settings.gas_law();
  for_each(
      "lodestone::mhd::primitives", work.geometry.lattice.places(Place::cell, {1, 1, 1}),
      KOKKOS_LAMBDA(Index at) {
        const Primitive a = gas_law.primitive(gas_law.flow(one, at));
        const Primitive b = gas_law.primitive(gas_law.flow(other, at));
        const std::int64_t offset = one.offset(at);
        primitives[0][offset] = 0.5 * (a.density + b.density);
        primitives[1][offset] = 0.5 * (a.pressure + b.pressure);
        for (int axis = 0; axis < 3; ++axis) {
          primitives[2 + axis][offset] = 0.5 * (a.velocity[axis] + b.velocity[axis]);
          primitives[5 + axis][offset] = 0.5 * (a.field[axis] + b.field[axis]);
        }
      });
}

void push_particles(const ParticleGrid& grid, const Kick& kick, DeviceRef<ParticlePhysics> physics,
                    Values primitives, double time, const Particles& particles) {
  for_each_particle("lodestone::mhd::push_particles", particles.size(),
                    PushParticle{grid, particles.view(), kick, physics, primitives, time});
}

ParticlePace fastest_particle(const Workspace& work, const ParticleGrid& grid,
                              DeviceRef<ParticlePhysics> physics, Values primitives,
                              const Particles& particles) {
  const auto highest = [&](const auto& pace) {
    return reduce_particles("lodestone::mhd::particle_pace", particles.size(),
                            std::array<double, 2>{}, pace, EachLarger{});
  };
  const OrbitalSpeed& orbit = work.geometry.orbit;
  const auto [rate, square] =
      primitives ? highest(PaceOf<true>{grid, particles.view(), orbit, physics, primitives})
                 : highest(PaceOf<false>{grid, particles.view(), orbit, physics, primitives});
  return {rate, std::sqrt(square)};
}

template void find_primitives(const Workspace&, const BasicFields<float>&,
                              const BasicFields<float>&, Values);
template void find_primitives(const Workspace&, const Fields&, const Fields&, Values);

}  // namespace lodestone::mhd::detail
