#include "boundaries.hpp"

#include "lodestone/loops.hpp"
#include "start.hpp"

namespace lodestone::mhd::detail {
namespace {

bool has_own_values(const Settings& settings, const std::string& name) {
  return name == fixed_boundary || settings.boundaries.count(name) > 0;
}

/// The ghost cells of a wall and all their faces.
Range with_faces(const Wall& wall, const Block& block) {
  return {wall.ghosts.begin, wall.ghosts.end + block.margin(1)};
}

/// The ghost cells in line with the mesh. Later axes fill the corners beyond their own walls.
Range known_ghosts(const Wall& wall, const Mesh& mesh, const Block& block) {
  Range known = wall.ghosts;
  for (int axis = wall.axis + 1; axis < 3; ++axis) {
    if (!mesh.periodic(axis)) {
      known = known.intersection(
          known.with(axis, -block.offset[axis], mesh.cells[axis] - block.offset[axis]));
    }
  }
  return known;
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
void keep_pressure(const Wall& wall, const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_energy", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const double own = centre_field(u, u.offset(at))[wall.axis];
        const double copied = centre_field(u, u.offset(wall.source(at)))[wall.axis];
        u(state::energy, at) += static_cast<Real>(0.5 * (own * own - copied * copied));
      });
}

template <class Real>
struct AskModule {
  Wall wall;
  AxisTable centres;
  GasLaw gas_law;
  DeviceRef<Boundary> module;
  BasicFields<Real> u;
  Fields held;
  double time;

  KOKKOS_FUNCTION void operator()(Index at) const {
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

/// Sets every face beyond the wall. `centres` is where `held` has the field at cell centres, and
/// is empty if it has it on faces.
template <class Real>
void set_faces(const Wall& wall, const Fields& held, const Range& centres,
               const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_faces", held.range(), KOKKOS_LAMBDA(Index at) {
        for (int axis = 0; axis < 3; ++axis) {
          const int field = state::face_field + axis;
          const bool beyond = axis == wall.axis ? at[axis] != wall.face
                                                : at[wall.axis] < wall.ghosts.end[wall.axis];
          if (beyond) {
            u(field, at) = static_cast<Real>(
                centres.empty() ? held(field, at)
                                : 0.5 * (held(field, centres.nearest(at - along(axis))) +
                                         held(field, centres.nearest(at))));
          }
        }
      });
}

template <class Real>
void set_cells(const GasLaw& gas_law, const Range& cells, const Fields& held,
               const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_cells", cells,
      KOKKOS_LAMBDA(Index at) { gas_law.conserve(held, u, at); });
}

}  // namespace

Boundaries::Boundaries(const Settings& settings, Domain& domain)
    : settings_(&settings), block_(domain.block()), centres_(centre_table(domain)) {
  Fields initial;
  if (settings.has_fixed_boundary()) {
    initial = domain.make_fields("lodestone::mhd::initial", settings.layout.count());
    sample_problem(settings, domain, initial);
  }
  for (const Wall& wall : domain.walls()) {
    const std::string& name = settings.mesh.boundary.at(wall.axis).at(wall.side);
    Fields& held = held_.at(wall.axis).at(wall.side);
    if (has_own_values(settings, name)) {
      held = Fields("lodestone::mhd::boundary", settings.layout.count(), with_faces(wall, block_));
    }
    if (name == fixed_boundary) {
      copy_all(initial, held);
    }
  }
}

double Boundaries::bytes(const Settings& settings, const Block& block) {
  std::int64_t values = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const std::string& name : settings.mesh.boundary.at(axis)) {
      if (block.active(axis) && has_own_values(settings, name)) {
        values += settings.layout.count() *
                  block.allocated().with(axis, 0, block.ghosts[axis] + 1).size();
      }
    }
  }
  return sizeof(double) * static_cast<double>(values);
}

template <class Real>
void Boundaries::complete(const Wall& wall, const BasicFields<Real>& u, double time) const {
  const Fields& held = held_.at(wall.axis).at(wall.side);
  const bool magnetic = settings_->layout.magnetic;
  if (held.count() == 0) {
    if (magnetic) {
      keep_pressure(wall, u);
    }
    return;
  }
  const GasLaw gas_law = settings_->gas_law();
  const Range known = known_ghosts(wall, settings_->mesh, block_);
  const auto module =
      settings_->boundaries.find(settings_->mesh.boundary.at(wall.axis).at(wall.side));
  const bool fixed = module == settings_->boundaries.end();
  if (!fixed) {
    for_each("lodestone::mhd::boundary_module", known,
             AskModule<Real>{wall, centres_, gas_law, module->second.device(), u, held, time});
  }
  if (magnetic) {
    set_faces(wall, held, fixed ? Range{} : known, u);
  }
  set_cells(gas_law, known, held, u);
}

template void Boundaries::complete(const Wall&, const BasicFields<float>&, double) const;
template void Boundaries::complete(const Wall&, const BasicFields<double>&, double) const;

}  // namespace lodestone::mhd::detail
