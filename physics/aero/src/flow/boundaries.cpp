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

/// The gas in a cell whose primitive fields are not yet known.
struct Cell {
  PerSpecies densities{};
  double temperature;

  LODESTONE_INLINE Cell(const Work& work, const Gas& gas, Index at) {
    const Layout l = work.layout;
    double density = 0;
    for (int s = 0; s < l.species; ++s) {
      densities[s] = work.state(s, at);
      density += densities[s];
    }
    const Vec3 momentum = vector_at(work.state, l.momentum(), at);
    const double energy = work.state(l.energy(), at) - 0.5 * dot(momentum, momentum) / density;
    temperature = gas.state(densities, energy, work.state(l.guess(), at)).temperature;
  }

  LODESTONE_INLINE double pressure(const Work& work) const {
    double sum = 0;
    for (int s = 0; s < most_species; ++s) {
      sum += densities[s] * work.gas_constants[s];
    }
    return sum * temperature;
  }
};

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

void fill_outlet(const Work& work, DeviceRef<Gas> gas, const Wall& wall, double pressure) {
  for_each(
      "lodestone::aero::outlet", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const Index inner = wall.adjacent(at);
        const double scale = pressure / Cell(work, *gas, inner).pressure(work);
        for (int n = 0; n < work.layout.unknowns(); ++n) {
          work.state(n, at) = scale * work.state(n, inner);
        }
      });
}

void fill_no_slip(const Work& work, DeviceRef<Gas> gas, const Wall& wall, bool isothermal) {
  for_each(
      "lodestone::aero::no_slip", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        Cell cell(work, *gas, wall.adjacent(at));
        const double pressure = cell.pressure(work);
        cell.densities = work.catalytic ? work.stream_fractions : cell.densities;
        cell.temperature = isothermal ? work.wall_temperature : cell.temperature;
        const double scale = pressure / cell.pressure(work);
        for (double& density : cell.densities) {
          density *= scale;
        }
        set_state(work, *gas, at, cell.densities, {}, cell.temperature, 0);
      });
}

}  // namespace lodestone::aero::detail
