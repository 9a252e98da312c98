#pragma once

// The ghost cells under the bottom and above the top. Each follows from its own column.

#include "driving/driver.hpp"

namespace lodestone::solar::detail {

using Cell = ConservedOf<double>;

KOKKOS_INLINE_FUNCTION eos::DensityAndEnergy gas_in(const Cell& cell) {
  return {cell.density, cell.internal_energy(1 / cell.density) / cell.density};
}

KOKKOS_INLINE_FUNCTION TablePlace<double> locate(const eos::Gas& gas, const Cell& cell) {
  return gas.locate(cell.density, gas_in(cell).energy);
}

KOKKOS_INLINE_FUNCTION void set_gas(const Fields& u, Index at, eos::DensityAndEnergy gas,
                                    Vec3 momentum) {
  u(state::density, at) = gas.density;
  for (int axis = 0; axis < 3; ++axis) {
    u(state::momentum + axis, at) = momentum[axis];
  }
  u(state::energy, at) = gas.density * gas.energy + 0.5 * dot(momentum, momentum) / gas.density;
}

/// Gas leaves as it is and enters with a set entropy. Departures from the mean pressure fade
/// downward, which lets sound waves out. Where the bottom holds the field, it is a wall.
struct OpenBottom {
  eos::Gas gas;
  double mean_pressure;  ///< of the first layer
  double mean_magnetic;  ///< the pressure of its vertical field
  double growth;         ///< of the mean pressure from one layer to the next below
  double inflow_entropy;
  double layer_weight;   ///< the gravity times the height of a layer
  double holding_field;  ///< a B_z above this is held; if it is 0, all is
  bool carries_tube;     ///< whether the pressure of a driven horizontal field displaces the gas's

  /// From 0 under a weak field to 1 at the holding field.
  KOKKOS_FUNCTION double held_share(const Cell& first) const {
    const double strength = std::fabs(first.field.z);
    return strength >= holding_field ? 1 : simd::max(4 * strength / holding_field - 3, 0.0);
  }

  KOKKOS_FUNCTION double pressure(const Cell& first, int depth, double held,
                                  double displaced) const {
    const double own = gas.pressure(locate(gas, first));
    const double fade = depth == 1 ? 0.8 : 0.64;
    const double mean = mean_pressure * (depth == 1 ? growth : growth * growth);
    const double open = mean + fade * (own - mean_pressure) - displaced -
                        (1 - fade) * (0.5 * first.field.z * first.field.z - mean_magnetic);
    const double at_rest =
        held > 0 ? own * std::exp(depth * layer_weight * first.density / own) : 0;
    return simd::lerp(simd::max(open, 0.1 * mean), at_rest, held);
  }

  /// The ghost's field must be set.
  KOKKOS_FUNCTION void fill(const Wall& wall, const DrivenValues& driven, const Fields& u,
                            Index at) const {
    const Cell first = Cell::from(u, u.offset(wall.adjacent(at)));
    const Cell mirror = Cell::from(u, u.offset(wall.mirror(at)));
    const double held = held_share(first);
    const Vec3 across{u(state::field, at), u(state::field + 1, at), 0};
    const double excess =
        dot(across, across) - (dot(first.field, first.field) - first.field.z * first.field.z);
    const double rise = driven.value_or(mapped::velocity + 2, at, held < 1 ? first.momentum.z : 0);
    eos::DensityAndEnergy ghost =
        gas.state_at(pressure(first, wall.face - at.z, held, carries_tube ? 0.5 * excess : 0),
                     rise > 0 ? inflow_entropy : gas.entropy(locate(gas, mirror)), gas_in(mirror));
    ghost.density = driven.value_or(mapped::density, at, ghost.density);
    if (const double temperature = driven.value_or(mapped::temperature, at, 0); temperature > 0) {
      ghost.energy = gas.energy_where(eos::log_temperature, std::log(temperature), ghost.density);
    }
    Vec3 momentum;
    for (int axis = 0; axis < 3; ++axis) {
      // The ghosts of a wall make the gas move with the wall on its face.
      const double given = driven.value_or(mapped::velocity + axis, at, NAN);
      const double open = given == given ? ghost.density * given : mirror.momentum[axis];
      const double tied = (given == given ? 2 * given : 0) - mirror.momentum[axis] / mirror.density;
      momentum[axis] = simd::lerp(open, ghost.density * tied, held);
    }
    set_gas(u, at, ghost, momentum);
  }
};

/// How the field continues beyond a wall.
enum class WallField : std::uint8_t { mirrored, vertical, potential, driven };

/// Sets the three fields of `field` in a ghost cell.
struct FieldGhosts {
  std::array<WallField, 2> kinds;  ///< of the bottom and the top
  DrivenValues driven;
  Fields potential;  ///< as PotentialField::values
  Fields field;

  KOKKOS_FUNCTION void operator()(const Wall& wall, Index at) const {
    const WallField kind = wall.side == 0 ? kinds[0] : kinds[1];
    for (int axis = 0; axis < 3; ++axis) {
      double value = field(axis, wall.mirror(at));
      if (kind == WallField::potential) {
        value = potential(at.z - wall.face, {at.x, at.y, axis});
      } else if (kind == WallField::driven) {
        // The map of B_z is left to DrivenField: in the ghosts it would only make divergence.
        const Index first = wall.adjacent(at);
        value = axis < 2
                    ? driven.value_or(mapped::field + axis, at, value)
                    : continued_to(at.z - wall.face, field(2, first), field(2, first + along(2)));
      }
      field(axis, at) = kind == WallField::vertical && axis < 2 ? -value : value;
    }
  }
};

/// Sets all the evolved fields of `u` in a ghost cell.
struct StateGhosts {
  FieldGhosts field;
  OpenBottom open_bottom;
  std::array<bool, 2> open;  ///< the bottom and the top
  double top_energy;         ///< per unit mass above a hot top; otherwise 0
  Fields u;

  KOKKOS_FUNCTION void operator()(const Wall& wall, Index at) const {
    field(wall, at);
    const bool top = wall.side == 1;
    const double hot = top ? top_energy : 0;
    if (!top && open[0]) {
      open_bottom.fill(wall, field.driven, u, at);
    } else {
      Cell cell = Cell::from(u, u.offset(wall.mirror(at)));
      cell.momentum.z = top && open[1] ? std::fabs(cell.momentum.z) : -cell.momentum.z;
      set_gas(u, at, {cell.density, hot}, cell.momentum);
      u(state::energy, at) = hot > 0 ? u(state::energy, at) : cell.energy;
    }
    if (u.count() > state::heat_flux) {  // only a hot top conducts
      u(state::heat_flux, at) = (hot > 0 ? 1 : -1) * u(state::heat_flux, wall.mirror(at));
    }
  }
};

/// Makes the first `odd` fields vanish on the wall, and mirrors the rest.
struct MirrorGhosts {
  Fields fields;
  int odd;

  KOKKOS_FUNCTION void operator()(const Wall& wall, Index at) const {
    for (int field = 0; field < fields.count(); ++field) {
      fields(field, at) = (field < odd ? -1 : 1) * fields(field, wall.mirror(at));
    }
  }
};

/// Its z index counts the ghost layers of the first wall, and then those of the second.
template <class Rule>
struct BothWalls {
  std::array<Wall, 2> walls;
  Rule rule;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const int first_layers = walls[0].ghosts.extent().z;
    const Wall wall = at.z < first_layers ? walls[0] : walls[1];
    at.z += wall.ghosts.begin.z - (at.z < first_layers ? 0 : first_layers);
    rule(wall, at);
  }
};

/// Calls `rule(wall, ghost)` for the ghosts of both walls within `area`, in one launch.
template <class Rule>
void fill_walls(const Domain& domain, const Range& area, const Rule& rule) {
  BothWalls<Rule> kernel{{}, rule};
  int layers = 0;
  for (const Wall& wall : domain.walls()) {
    if (const Range ghosts = wall.ghosts.intersection(area); !ghosts.empty()) {
      kernel.walls.at(wall.side) = {wall.axis, wall.side, wall.face, wall.reflecting, ghosts};
      layers += ghosts.extent().z;
    }
  }
  if (layers > 0) {
    for_each("lodestone::solar::walls", area.with(2, 0, layers), kernel);
  }
}

/// Collective. Fills all the ghosts of `fields`, those beyond the walls by `rule`. If there is any
/// `work`, it is called on parts of the block as their ghosts arrive.
template <class Rule>
void fill_ghosts_by(Domain& domain, const Fields& fields, const Rule& rule,
                    const std::function<void(const Range&)>& work = {}) {
  if (!work) {
    domain.exchange_ghosts(fields);
    fill_walls(domain, domain.block().with_ghosts(), rule);
    return;
  }
  domain.exchange_ghosts<double>(fields, [&](const Range& part) {
    fill_walls(domain, part.grown(domain.block().ghosts), rule);
    work(part);
  });
}

}  // namespace lodestone::solar::detail
