#include "boundaries/boundaries.hpp"

#include "boundaries/walls.hpp"
#include "lodestone/loops.hpp"
#include "scheme/time_step.hpp"
#include "start.hpp"

namespace lodestone::mhd::detail {
namespace {

bool has_own_values(WallKind kind) { return kind == WallKind::fixed || kind == WallKind::module; }

/// The ghost cells of a wall and all their faces, as if every block touched it.
Range with_faces(const Wall& wall, const Block& block) {
  return Range{wall.ghosts.begin, wall.ghosts.end + block.margin(1)}.in_blocks_of(block.interior());
}

/// The ghost cells in line with the mesh, in the block of `at`. Later axes fill the corners beyond
/// their own walls.
KOKKOS_FUNCTION Range known_ghosts(const Wall& wall, const Metric& metric, Index at) {
  Range mesh = metric.placement(at).between_walls;
  for (int axis = 0; axis <= wall.axis; ++axis) {
    mesh = mesh.with(axis, wall.ghosts.begin[axis], wall.ghosts.end[axis]);
  }
  return wall.ghosts.intersection(mesh);
}

void copy_all(const Fields& from, const Fields& to) {
  for_each(
      "lodestone::mhd::hold_boundary", to.range(), KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < to.count(); ++field) {
          to(field, at) = from(field, at);
        }
      });
}

template <class Real>
struct AskModule {
  Wall wall;
  Metric metric;
  AxisTable centres;
  GasLaw gas_law;
  DeviceRef<Boundary> module;
  BasicFields<Real> u;
  Fields held;
  double time;

  KOKKOS_FUNCTION void operator()(Index at) const {
    if (!known_ghosts(wall, metric, at).contains(at)) {
      return;
    }
    const Flow<double> adjacent = gas_law.flow(u, wall.adjacent(at));
    const Flow<double> mirror = gas_law.flow(u, wall.mirror(at));
    // Corners that are still to come from other ranks, or a stage that will be done again.
    if (!adjacent.physical() || !mirror.physical()) {
      store_gas(held, at, {1, 1});
      return;
    }
    const GhostCell ghost{centres(at),
                          time,
                          wall.axis,
                          wall.side,
                          gas_law.primitive(adjacent),
                          gas_law.primitive(mirror)};
    const Primitive gas = module->state(ghost);
    const Layout& layout = gas_law.layout;
    store_gas(held, at, gas);
    for (int axis = 0; axis < 3 && layout.magnetic; ++axis) {
      held(state::face_field + axis, at) = gas.field[axis];
    }
    for (int index = 0; index < layout.scalars; ++index) {
      const int field = layout.first_scalar() + index;
      held(field, at) = module->scalar(ghost, index, adjacent.volume * u(field, wall.adjacent(at)));
    }
  }
};

/// Sets every face beyond the wall. `held` has the field on faces, or else at the centres of the
/// known ghosts.
template <class Real>
void set_faces(const Wall& wall, const Metric& metric, const Fields& held, bool on_faces,
               const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_faces", held.range().in_blocks_of(wall.ghosts),
      KOKKOS_LAMBDA(Index at) {
        const Range centres = known_ghosts(wall, metric, at);
        for (int axis = 0; axis < 3; ++axis) {
          const int field = state::face_field + axis;
          const bool beyond = axis == wall.axis ? at[axis] != wall.face
                                                : at[wall.axis] < wall.ghosts.end[wall.axis];
          if (beyond) {
            u(field, at) =
                static_cast<Real>(on_faces ? held(field, at)
                                           : 0.5 * (held(field, centres.nearest(at - along(axis))) +
                                                    held(field, centres.nearest(at))));
          }
        }
      });
}

template <class Real>
void set_cells(const Wall& wall, const Metric& metric, const GasLaw& gas_law, const Fields& held,
               const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_cells", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        if (known_ghosts(wall, metric, at).contains(at)) {
          gas_law.conserve(held, u, at);
        }
      });
}

/// The ghost cells that touch this block's own cells.
Range first_layer(const Wall& wall, const Block& block) {
  const int first = wall.face - 1 + wall.side;
  const bool touches = wall.face == wall.side * block.cells[wall.axis];
  return block.interior()
      .with(wall.axis, first, touches ? first + 1 : first)
      .in_blocks_of(wall.ghosts);
}

/// The crossing rate that the gas of a ghost cell would have in the cell beside it. The time step
/// of the cells inside reports any gas that is not physical, so such gas gives 0 here.
struct GhostRate {
  Wall wall;
  Metric metric;
  GasLaw gas_law;
  double sum_weight;

  KOKKOS_FUNCTION double of(const Primitive& gas, Index at) const {
    const bool isothermal = gas_law.layout.isothermal > 0;
    if (!(gas.density > 0) || !(isothermal || gas.pressure > 0)) {
      return 0;
    }
    const Flow<double> flow{gas.density, 1 / gas.density, gas.velocity,
                            gas_law.layout.magnetic ? gas.field : Vec3{},
                            gas_law.internal_energy(gas.density, gas.pressure)};
    const Index inside = wall.adjacent(at);
    const Vec3 per_length{metric.per_length(0, inside), metric.per_length(1, inside),
                          metric.per_length(2, inside)};
    const double rate = crossing_rate(flow, gas_law.stiffness(flow), per_length, sum_weight);
    return rate < infinity ? rate : 0;
  }
};

double largest_fixed_rate(const GhostRate& rate, const Range& ghosts, const Fields& held) {
  return max_over(
      "lodestone::mhd::boundary_time_step", ghosts, KOKKOS_LAMBDA(Index at) {
        Primitive gas{held(state::density, at), held(state::energy, at)};
        for (int axis = 0; axis < 3; ++axis) {
          gas.velocity[axis] = held(state::momentum + axis, at);
        }
        gas.field = rate.gas_law.layout.magnetic ? centre_field(held, held.offset(at)) : Vec3{};
        return rate.of(gas, at);
      });
}

template <class Real>
double largest_module_rate(const GhostRate& rate, const Range& ghosts, const AxisTable& centres,
                           DeviceRef<Boundary> boundary, const BasicFields<Real>& u, double time) {
  return max_over(
      "lodestone::mhd::boundary_time_step", ghosts, KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = rate.gas_law.flow(u, rate.wall.adjacent(at));
        if (!flow.physical()) {
          return 0.0;
        }
        const Primitive inside = rate.gas_law.primitive(flow);
        return rate.of(
            boundary->state({centres(at), time, rate.wall.axis, rate.wall.side, inside, inside}),
            at);
      });
}

}  // namespace

Boundaries::Boundaries(const Settings& settings, Domain& domain)
    : settings_(&settings),
      domain_(&domain),
      block_(domain.block()),
      metric_(domain.metric()),
      walls_(domain.walls()),
      centres_(centre_table(domain)),
      axis_(domain, settings.layout),
      shear_(domain, settings) {
  Fields initial;
  if (settings.has_fixed_boundary()) {
    initial = domain.make_fields("lodestone::mhd::initial", settings.layout.count());
    sample_problem(settings, domain, initial);
  }
  for (const Wall& wall : domain.walls()) {
    const WallKind kind = settings.wall_kind(wall.axis, wall.side);
    Fields& held = held_.at(wall.axis).at(wall.side);
    if (has_own_values(kind)) {
      held = Fields("lodestone::mhd::boundary", settings.layout.count(), with_faces(wall, block_));
    }
    if (kind == WallKind::fixed) {
      copy_all(initial, held);
      const GhostRate rate{wall, metric_, settings.gas_law(), sum_weight(settings)};
      fixed_rate_ =
          std::max(fixed_rate_, largest_fixed_rate(rate, first_layer(wall, block_), held));
    }
  }
}

double Boundaries::bytes(const Settings& settings, const Block& block) {
  std::int64_t values = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      if (has_own_values(settings.wall_kind(axis, side))) {
        values += settings.layout.count() *
                  block.allocated().with(axis, 0, block.ghosts[axis] + 1).size();
      }
    }
  }
  const bool shears = settings.frame.shearing_box;
  values += shears ? gas_fields * block.allocated().with(0, 0, 2).size() : 0;
  const int round = shears ? 1 : azimuth_axis(settings.mesh.geometry);
  return sizeof(double) * static_cast<double>(values) +
         (settings.has_seams() && (shears || settings.mesh.active(round))
              ? Strips::bytes(block, round - 1, round, settings.layout.count())
              : 0);
}

template <class Real>
void Boundaries::complete(const Wall& wall, const BasicFields<Real>& u, double time) const {
  const Fields& held = held_.at(wall.axis).at(wall.side);
  const bool magnetic = settings_->layout.magnetic;
  const WallKind kind = settings_->wall_kind(wall.axis, wall.side);
  if (!has_own_values(kind)) {
    complete_wall(kind, wall, magnetic, u);
    return;
  }
  const GasLaw gas_law = settings_->gas_law();
  const bool fixed = kind == WallKind::fixed;
  if (!fixed) {
    for_each("lodestone::mhd::boundary_module", wall.ghosts,
             AskModule<Real>{wall, metric_, centres_, gas_law, module_of(wall), u, held, time});
  }
  if (magnetic) {
    set_faces(wall, metric_, held, fixed, u);
  }
  set_cells(wall, metric_, gas_law, held, u);
}

template <class Real>
double Boundaries::crossing_rate_beyond(const BasicFields<Real>& u, double time) const {
  double largest = fixed_rate_;
  for (const Wall& wall : walls_) {
    if (settings_->wall_kind(wall.axis, wall.side) == WallKind::module) {
      const GhostRate rate{wall, metric_, settings_->gas_law(), sum_weight(*settings_)};
      largest = std::max(largest, largest_module_rate(rate, first_layer(wall, block_), centres_,
                                                      module_of(wall), u, time));
    }
  }
  return largest;
}

DeviceRef<Boundary> Boundaries::module_of(const Wall& wall) const {
  return settings_->boundaries.at(settings_->mesh.boundary.at(wall.axis).at(wall.side)).device();
}

template double Boundaries::crossing_rate_beyond(const BasicFields<float>&, double) const;
template double Boundaries::crossing_rate_beyond(const Fields&, double) const;
template void Boundaries::complete(const Wall&, const BasicFields<float>&, double) const;
template void Boundaries::complete(const Wall&, const BasicFields<double>&, double) const;

}  // namespace lodestone::mhd::detail
