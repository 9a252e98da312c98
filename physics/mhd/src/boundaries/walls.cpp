#include "boundaries/walls.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// A ghost's normal field differs from that of the cell that it copies, and its pressure must not.
template <class Real>
void keep_pressure(const Wall& wall, const Layout& layout, const BasicFields<Real>& u) {
  for_each(
      "lodestone::mhd::boundary_energy", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const double own = centre_field(u, u.offset(at), layout)[wall.axis];
        const double copied = centre_field(u, u.offset(wall.source(at)), layout)[wall.axis];
        u(state::energy, at) += static_cast<Real>(0.5 * (own * own - copied * copied));
      });
}

/// A conductor holds the feet of the field lines that thread it, so there the gas cannot slip.
template <class Real>
void tie_field_lines(const Wall& wall, const Layout& layout, const BasicFields<Real>& u) {
  const double round_off = simd::is_narrow<Real> ? 1e-6 : 1e-12;
  for_each(
      "lodestone::mhd::conducting_wall", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const double normal =
            u(layout.face_field() + wall.axis, at + along(wall.axis, wall.face - at[wall.axis]));
        if (normal * normal > round_off * round_off *
                                  std::fabs(flow_at(u, wall.adjacent(at), layout).total_energy())) {
          u(state::momentum + (wall.axis + 1) % 3, at) *= -1;
          u(state::momentum + (wall.axis + 2) % 3, at) *= -1;
        }
      });
}

/// The field is an axial vector: its mirror image keeps the normal part and reverses the rest.
/// Beyond an axis of symmetry both vectors reverse their parts across it and along `round`.
template <class Real>
void fill_mirror_image(const Wall& wall, const Layout& layout, const BasicFields<Real>& u,
                       int round = -1) {
  const int axis = wall.axis;
  for_each(
      "lodestone::mhd::mirror_wall",
      u.range()
          .with(axis, wall.ghosts.begin[axis], wall.ghosts.end[axis])
          .in_blocks_of(wall.ghosts),
      KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < u.count(); ++field) {
          const bool on_faces = layout.is_face(field);
          const int component = field - (on_faces ? layout.face_field() : +state::momentum);
          const bool reversed = round >= 0 ? component == axis || component == round
                                           : (component == axis) != on_faces;
          const Index shift = along(axis, on_faces && component == axis ? 1 : 0);
          const Real value = u(field, wall.mirror(at) + (1 - wall.side) * shift);
          u(field, at + wall.side * shift) = reversed ? -value : value;
        }
      });
}

/// Where the gas moves away from the wall, the ghosts mirror its speed, so that no mass crosses.
template <class Real>
void stop_inflow(const Wall& wall, const Layout& layout, const BasicFields<Real>& u) {
  const int field = state::momentum + wall.axis;
  for_each(
      "lodestone::mhd::diode_wall", wall.ghosts, KOKKOS_LAMBDA(Index at) {
        const Real copied = u(field, at);
        if (wall.side == 0 ? copied > 0 : copied < 0) {
          const Real density = u(state::density, at);
          const Index mirror = wall.mirror(at);
          const Real own = -u(field, mirror) * (density / u(state::density, mirror));
          u(field, at) = own;
          if (layout.has_energy()) {
            u(state::energy, at) += (own * own - copied * copied) / (2 * density);
          }
        }
      });
}

}  // namespace

template <class Real>
void complete_wall(WallKind kind, const Wall& wall, const Layout& layout,
                   const BasicFields<Real>& u) {
  if (kind == WallKind::mirror) {
    fill_mirror_image(wall, layout, u);
    return;
  }
  if (layout.magnetic && layout.has_energy()) {
    keep_pressure(wall, layout, u);
  }
  if (kind == WallKind::reflecting && layout.magnetic) {
    tie_field_lines(wall, layout, u);
  }
  if (kind == WallKind::diode) {
    stop_inflow(wall, layout, u);
  }
}

template <class Real>
void fill_axisymmetric_ghosts(const Wall& wall, int round, const Layout& layout,
                              const BasicFields<Real>& u) {
  fill_mirror_image(wall, layout, u, round);
}

template void fill_axisymmetric_ghosts(const Wall&, int, const Layout&, const BasicFields<float>&);
template void fill_axisymmetric_ghosts(const Wall&, int, const Layout&, const Fields&);
template void complete_wall(WallKind, const Wall&, const Layout&, const BasicFields<float>&);
template void complete_wall(WallKind, const Wall&, const Layout&, const Fields&);

double source_centre(const Settings& settings, const Mesh& mesh, int axis, int index) {
  const int side = index < 0 ? 0 : 1;
  const int cells = mesh.cells[axis];
  const WallKind kind = settings.wall_kind(axis, side);
  const bool origin = mesh.geometry == Geometry::spherical && axis == 0 && mesh.singular(0, side);
  if (mesh.periodic(axis) || (index >= 0 && index < cells)) {
    return mesh.centre(axis, index);
  }
  if (kind == WallKind::reflecting || kind == WallKind::mirror || origin) {
    return mesh.centre(axis, 2 * side * cells - 1 - index);
  }
  // A file has nothing beyond the mesh, so its fixed ghosts are copies too.
  const bool copies = kind == WallKind::outflow || kind == WallKind::diode ||
                      (kind == WallKind::fixed && settings.problem_name == "from_file");
  return mesh.centre(axis, copies ? side * (cells - 1) : index);
}

AxisTable source_centres(const Settings& settings, const Domain& domain) {
  return {domain, [&](const Mesh& mesh, int axis, int index) {
            return source_centre(settings, mesh, axis, index);
          }};
}

ChosenWalls find_conductors(const Settings& settings) {
  ChosenWalls conductors;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      if (settings.wall_kind(axis, side) == WallKind::reflecting &&
          settings.boundary_module(axis, side) == nullptr) {
        conductors.add(axis, side);
      }
    }
  }
  return conductors;
}

}  // namespace lodestone::mhd::detail
