#include "flow/boundaries.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::aero::detail {
namespace {

LODESTONE_INLINE void set_state(const Work& work, const Gas& gas, Index at,
                                const PerSpecies& densities, Vec3 velocity, double temperature,
                                double nu_tilde) {
  const Layout l = work.layout;
  double density = 0;
  for (int s = 0; s < l.species; ++s) {
    work.state(s, at) = densities[s];
    density += densities[s];
  }
  set_vector(work.state, l.momentum(), at, density * velocity);
  work.state(l.energy(), at) =
      gas.energy(densities, temperature) + 0.5 * density * dot(velocity, velocity);
  if (l.turbulent) {
    work.state(l.eddy(), at) = density * nu_tilde;
  }
  work.state(l.guess(), at) = temperature;
}

}  // namespace

void impose(const Work& work, DeviceRef<Gas> gas, const Fields& given, const Range& range) {
  for_each(
      "lodestone::aero::impose", range, KOKKOS_LAMBDA(Index at) {
        const Layout l = work.layout;
        PerSpecies densities{};
        for (int s = 0; s < l.species; ++s) {
          densities[s] = given(s, at);
        }
        set_state(work, *gas, at, densities, vector_at(given, l.momentum(), at),
                  given(l.energy(), at), l.turbulent ? given(l.eddy(), at) : 0);
      });
}

void fill_mirror(const Work& work, const Wall& wall) {
  for_each(
      "lodestone::aero::mirror", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const Fields& u = work.state;
        for (int n = 0; n < u.count(); ++n) {
          u(n, at) = u(n, wall.mirror(at));
        }
        const Index face = wall.adjacent(at) + along(wall.axis, wall.side);
        const int m = work.layout.momentum();
        set_vector(u, m, at, reflected(vector_at(u, m, at), normal_at(work, wall.axis, face)));
      });
}

void fill_no_slip(const Work& work, DeviceRef<Gas> gas, const Wall& wall, bool isothermal) {
  for_each(
      "lodestone::aero::no_slip", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const Layout l = work.layout;
        const Index inner = wall.adjacent(at);
        PerSpecies densities{};
        double density = 0;
        for (int s = 0; s < l.species; ++s) {
          densities[s] = work.state(s, inner);
          density += densities[s];
        }
        const Vec3 u = 1 / density * vector_at(work.state, l.momentum(), inner);
        const double energy = work.state(l.energy(), inner) - 0.5 * density * dot(u, u);
        const double t = gas->state(densities, energy, work.state(l.guess(), inner)).temperature;
        const double wall_t = isothermal ? work.wall_temperature : t;
        double pressure = 0;
        double wall_pressure = 0;
        for (int s = 0; s < l.species; ++s) {
          pressure += densities[s] * work.gas_constants[s] * t;
          densities[s] = work.catalytic ? work.stream_fractions[s] : densities[s];
          wall_pressure += densities[s] * work.gas_constants[s] * wall_t;
        }
        for (int s = 0; s < l.species; ++s) {
          densities[s] *= pressure / wall_pressure;
        }
        set_state(work, *gas, at, densities, {}, wall_t, 0);
      });
}

}  // namespace lodestone::aero::detail
