#include "boundaries/boundaries.hpp"

#include "boundaries/walls.hpp"
#include "lodestone/loops.hpp"
#include "scheme/time_step.hpp"
#include "start.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The fields that an end holds beyond its wall.
int held_fields(const Settings& settings, int axis, int side) {
  if (settings.boundary_module(axis, side) != nullptr) {
    return settings.layout.count() + 1;
  }
  return settings.wall_kind(axis, side) == WallKind::fixed ? settings.layout.count() : 0;
}

/// A boundary module at one wall.
struct WallModule {
  DeviceRef<Boundary> module;
  bool covers_part;
  int axis;
  double coordinate;  ///< of the wall

  WallModule(const Settings& settings, const Wall& wall)
      : module(settings.boundary_module(wall.axis, wall.side)->device()),
        covers_part(settings.boundary_module(wall.axis, wall.side)->host().parts().cover),
        axis(wall.axis),
        coordinate((wall.side == 0 ? settings.mesh.lower : settings.mesh.upper)[wall.axis]) {}

  KOKKOS_FUNCTION bool covers(Vec3 ghost, double time) const {
    ghost[axis] = coordinate;
    return !covers_part || module->covers(ghost, time);
  }
};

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
  WallModule boundary;
  BasicFields<Real> u;
  Fields held;
  Moment now;

  KOKKOS_FUNCTION void operator()(Index at) const {
    if (!known_ghosts(wall, metric, at).contains(at)) {
      return;
    }
    const Layout& layout = gas_law.layout;
    const bool covered = boundary.covers(centres(at), now.time);
    held(layout.count(), at) = covered ? 1 : 0;
    if (!covered) {
      return;
    }
    const Flow<double> adjacent = gas_law.flow(u, wall.adjacent(at));
    const Flow<double> mirror = gas_law.flow(u, wall.mirror(at));
    // Corners that are still to come from other ranks, or a stage that will be done again.
    if (!adjacent.physical() || !mirror.physical()) {
      store_gas(held, layout, at, {1, 1});
      return;
    }
    const GhostCell ghost{
        centres(at),
        now.time,
        wall.axis,
        wall.side,
        gas_law.primitive(adjacent),
        gas_law.primitive(mirror),
        concentrations_at(u, u.offset(wall.adjacent(at)), layout, adjacent.density),
        now.sums};
    const Primitive gas = boundary.module->state(ghost);
    store_gas(held, layout, at, gas);
    for (int axis = 0; axis < 3 && layout.magnetic; ++axis) {
      held(layout.face_field() + axis, at) = gas.field[axis];
    }
    for (int index = 0; index < layout.scalars; ++index) {
      const int field = layout.first_scalar() + index;
      held(field, at) =
          boundary.module->scalar(ghost, index, adjacent.volume * u(field, wall.adjacent(at)));
    }
  }
};

/// Sets the faces beyond the wall. `held` has the field on all faces, or else at the centres of the
/// known ghosts that a module covers, and then a face needs such a ghost on either side.
template <class Real>
void set_faces(const Wall& wall, const Metric& metric, const Fields& held, bool on_faces,
               const BasicFields<Real>& u, int first_face) {
  for_each(
      "lodestone::mhd::boundary_faces", held.range().in_blocks_of(wall.ghosts),
      KOKKOS_LAMBDA(Index at) {
        const Range centres = known_ghosts(wall, metric, at);
        for (int axis = 0; axis < 3; ++axis) {
          const int field = first_face + axis;
          const bool beyond = axis == wall.axis ? at[axis] != wall.face
                                                : at[wall.axis] < wall.ghosts.end[wall.axis];
          const Index below = centres.nearest(at - along(axis));
          const Index above = centres.nearest(at);
          if (beyond && on_faces) {
            u(field, at) = static_cast<Real>(held(field, at));
          } else if (beyond && held(u.count(), below) * held(u.count(), above) != 0) {
            u(field, at) = static_cast<Real>(0.5 * (held(field, below) + held(field, above)));
          }
        }
      });
}

template <class Real>
void set_cells(const Wall& wall, const Metric& metric, const GasLaw& gas_law, const Fields& held,
               const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_cells", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        if (known_ghosts(wall, metric, at).contains(at) &&
            (held.count() == u.count() || held(u.count(), at) != 0)) {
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
  simd::Lattice lattice;
  OrbitalSpeed orbit;

  GhostRate(const Wall& own_wall, const Settings& settings, const Domain& domain,
            const OrbitalSpeed& speed)
      : wall(own_wall),
        metric(domain.metric()),
        gas_law(settings.gas_law()),
        sum_weight(detail::sum_weight(settings)),
        lattice(domain.block()),
        orbit(speed) {}

  KOKKOS_FUNCTION double of(const Primitive& gas, Index at) const {
    const bool isothermal = gas_law.layout.isothermal > 0;
    if (!(gas.density > 0) || !(isothermal || gas.pressure > 0)) {
      return 0;
    }
    const Flow<double> flow{gas.density, 1 / gas.density, orbit.relative(gas.velocity, at),
                            gas_law.layout.magnetic ? gas.field : Vec3{},
                            gas_law.internal_energy(gas.density, gas.pressure, lattice.offset(at))};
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
        const Layout& layout = rate.gas_law.layout;
        Primitive gas{held(state::density, at), layout.has_energy() ? held(state::energy, at) : 0};
        for (int axis = 0; axis < 3; ++axis) {
          gas.velocity[axis] = held(state::momentum + axis, at);
        }
        gas.field = layout.magnetic ? centre_field(held, held.offset(at), layout) : Vec3{};
        return rate.of(gas, at);
      });
}

template <class Real>
double largest_module_rate(const GhostRate& rate, const Range& ghosts, const AxisTable& centres,
                           const WallModule& boundary, const BasicFields<Real>& u, Moment now) {
  return max_over(
      "lodestone::mhd::boundary_time_step", ghosts, KOKKOS_LAMBDA(Index at) {
        const Index beside = rate.wall.adjacent(at);
        const Flow<double> flow = rate.gas_law.flow(u, beside);
        if (!flow.physical() || !boundary.covers(centres(at), now.time)) {
          return 0.0;
        }
        const Primitive inside = rate.gas_law.primitive(flow);
        const Concentrations scalars =
            concentrations_at(u, u.offset(beside), rate.gas_law.layout, flow.density);
        return rate.of(boundary.module->state({centres(at), now.time, rate.wall.axis,
                                               rate.wall.side, inside, inside, scalars, now.sums}),
                       at);
      });
}

}  // namespace

Boundaries::Boundaries(const Settings& settings, Domain& domain, const MeshSums& sums)
    : settings_(&settings),
      domain_(&domain),
      sums_(&sums),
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
    if (const int count = held_fields(settings, wall.axis, wall.side); count > 0) {
      held = Fields("lodestone::mhd::boundary", count, with_faces(wall, block_));
    }
    if (kind == WallKind::fixed) {
      copy_all(initial, held);
    }
  }
  set_orbit({});
}

void Boundaries::set_orbit(const OrbitalSpeed& orbit) {
  orbit_ = orbit;
  fixed_rate_ = 0;
  for (const Wall& wall : walls_) {
    if (settings_->wall_kind(wall.axis, wall.side) == WallKind::fixed) {
      fixed_rate_ = std::max(fixed_rate_, largest_fixed_rate({wall, *settings_, *domain_, orbit_},
                                                             first_layer(wall, block_),
                                                             held_.at(wall.axis).at(wall.side)));
    }
  }
}

double Boundaries::bytes(const Settings& settings, const Block& block) {
  std::int64_t values = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      values += held_fields(settings, axis, side) *
                block.allocated().with(axis, 0, block.ghosts[axis] + 1).size();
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
  const Layout& layout = settings_->layout;
  const WallKind kind = settings_->wall_kind(wall.axis, wall.side);
  const bool fixed = kind == WallKind::fixed;
  if (!fixed && kind != WallKind::module) {
    complete_wall(kind, wall, layout, u);
  }
  if (held.count() == 0) {
    return;
  }
  const GasLaw gas_law = settings_->gas_law();
  if (!fixed) {
    for_each("lodestone::mhd::boundary_module", wall.ghosts,
             AskModule<Real>{
                 wall, metric_, centres_, gas_law, {*settings_, wall}, u, held, sums_->at(time)});
  }
  if (layout.magnetic) {
    set_faces(wall, metric_, held, fixed, u, layout.face_field());
  }
  set_cells(wall, metric_, gas_law, held, u);
}

template <class Real>
double Boundaries::crossing_rate_beyond(const BasicFields<Real>& u, double time) const {
  double largest = fixed_rate_;
  for (const Wall& wall : walls_) {
    if (settings_->boundary_module(wall.axis, wall.side) != nullptr) {
      const GhostRate rate(wall, *settings_, *domain_, orbit_);
      largest = std::max(largest, largest_module_rate(rate, first_layer(wall, block_), centres_,
                                                      {*settings_, wall}, u, sums_->at(time)));
    }
  }
  return largest;
}

template double Boundaries::crossing_rate_beyond(const BasicFields<float>&, double) const;
template double Boundaries::crossing_rate_beyond(const Fields&, double) const;
template void Boundaries::complete(const Wall&, const BasicFields<float>&, double) const;
template void Boundaries::complete(const Wall&, const BasicFields<double>&, double) const;

}  // namespace lodestone::mhd::detail
