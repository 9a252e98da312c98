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
  KOKKOS_FUNCTION double held_share(double vertical_field) const {
    const double strength = std::fabs(vertical_field);
    return strength >= holding_field ? 1 : simd::max(4 * strength / holding_field - 3, 0.0);
  }

  /// `displaced` is the pressure that a field takes from the gas.
  KOKKOS_FUNCTION eos::DensityAndEnergy open_gas(const Cell& first, const Cell& mirror, int depth,
                                                 bool rises, double displaced) const {
    const double fade = depth == 1 ? 0.8 : 0.64;
    const double mean = mean_pressure * (depth == 1 ? growth : growth * growth);
    const double pressure = mean + fade * (gas.pressure(locate(gas, first)) - mean_pressure) -
                            displaced -
                            (1 - fade) * (0.5 * first.field.z * first.field.z - mean_magnetic);
    return gas.state_at(simd::max(pressure, 0.1 * mean),
                        rises ? inflow_entropy : gas.entropy(locate(gas, mirror)), gas_in(mirror));
  }

  /// Gas as warm as the first layer's, which bears its weight.
  KOKKOS_FUNCTION eos::DensityAndEnergy resting_gas(const Cell& first, int depth) const {
    const double scale_heights =
        depth * layer_weight * first.density / gas.pressure(locate(gas, first));
    return {first.density * std::exp(simd::min(scale_heights, 2.0 * depth)), gas_in(first).energy};
  }

  /// The ghost's field must be set.
  KOKKOS_FUNCTION eos::DensityAndEnergy ghost_gas(const Wall& wall, const DrivenValues& driven,
                                                  const Fields& u, Index at, double held) const {
    const Cell first = Cell::from(u, u.offset(wall.adjacent(at)));
    const Vec3 field = load_vector<double>(u, state::field, u.offset(at));
    const double excess = field.x * field.x + field.y * field.y - first.field.x * first.field.x -
                          first.field.y * first.field.y;
    const int depth = wall.face - at.z;
    eos::DensityAndEnergy ghost{};
    if (held < 1) {
      ghost = open_gas(first, Cell::from(u, u.offset(wall.mirror(at))), depth,
                       driven.value_or(mapped::velocity + 2, at, first.momentum.z) > 0,
                       carries_tube ? simd::max(0.5 * excess, 0.0) : 0);
    }
    if (held > 0) {
      const eos::DensityAndEnergy resting = resting_gas(first, depth);
      ghost = {simd::lerp(ghost.density, resting.density, held),
               simd::lerp(ghost.energy, resting.energy, held)};
    }
    ghost.density = driven.value_or(mapped::density, at, ghost.density);
    if (const double temperature = driven.value_or(mapped::temperature, at, 0); temperature > 0) {
      ghost.energy = gas.energy_where(eos::log_temperature, std::log(temperature), ghost.density);
    }
    return ghost;
  }

  KOKKOS_FUNCTION void fill(const Wall& wall, const DrivenValues& driven, const Fields& u,
                            Index at) const {
    const bool flows = driven.value_or(mapped::velocity + 2, at, 0) != 0;
    const double held = flows ? 0 : held_share(u(state::field + 2, wall.adjacent(at)));
    const eos::DensityAndEnergy ghost = ghost_gas(wall, driven, u, at, held);
    const Cell mirror = Cell::from(u, u.offset(wall.mirror(at)));
    Vec3 momentum;
    for (int axis = 0; axis < 3; ++axis) {
      const double given = driven.value_or(mapped::velocity + axis, at, NAN);
      const double open = given == given ? ghost.density * given : mirror.momentum[axis];
      // No mass crosses a wall, and the gas on its face slides with it.
      const double sliding =
          (given == given ? 2 * given : 0) - mirror.momentum[axis] / mirror.density;
      momentum[axis] =
          simd::lerp(open, axis == 2 ? -mirror.momentum.z : ghost.density * sliding, held);
    }
    set_gas(u, at, ghost, momentum);
  }
};

/// How the field continues beyond a wall. A tied one keeps its slope, since the kink of a mirror
/// image would be a current that a thin gas could not bear.
enum class WallField : std::uint8_t { mirrored, vertical, potential, driven, tied };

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
      } else if (kind == WallField::driven || kind == WallField::tied) {
        const Index first = wall.adjacent(at);
        // The map of B_z is left to DrivenField: in the ghosts it would only make divergence.
        value =
            axis < 2 && kind == WallField::driven
                ? driven.value_or(mapped::field + axis, at, value)
                : continued_to(at.z - wall.face, field(axis, first), field(axis, first + along(2)));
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
