#include "boundaries/wall_edges.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr int covered_field = 3;

/// The faces of a wall and one more on each side along it, which hold all its edges.
Range with_rim(const Range& faces, const simd::Lattice& lattice, int axis) {
  const Index rim = Index{} - lattice.places(Place::cell, {1, 1, 1}).begin;
  return faces.grown(rim - along(axis, rim[axis]));
}

void mark_covered(const Range& faces, const AxisTable& centres, int axis, double coordinate,
                  DeviceRef<Boundary> module, double time, const Fields& changes) {
  for_each(
      "lodestone::mhd::wall_cover", faces, KOKKOS_LAMBDA(Index at) {
        Vec3 position = centres(at);
        position[axis] = coordinate;
        changes(covered_field, at) = module->covers(position, time) ? 1 : 0;
      });
}

/// Sets the edges along one axis.
struct SetWallEdge {
  Wall wall;
  int component;
  double coordinate;  ///< of the wall
  bool conducts;
  bool asks;
  DeviceRef<Boundary> module;
  MeshGeometry geometry;
  ChosenWalls other_conductors;
  AxisTable lower_faces;
  AxisTable upper_faces;
  Moment now;
  Values edges;
  Fields changes;

  KOKKOS_FUNCTION WallEdge describe(Index at, bool covered) const {
    Vec3 from = lower_faces(at);
    from[wall.axis] = coordinate;
    Vec3 to = from;
    to[component] = upper_faces(at)[component];
    return {from,      to,        geometry.metric.length(component, at, edge(component)),
            now.time,  component, wall.axis,
            wall.side, covered,   now.sums};
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const int across = 3 - wall.axis - component;
    const Index before = at - along(across, geometry.lattice.active(across) ? 1 : 0);
    const double covered_sides = changes(covered_field, at) + changes(covered_field, before);
    double& stored = edges[component][geometry.lattice.offset(at)];
    double field = conducts && covered_sides < 2 ? 0 : stored;
    const Range free = other_conductors.between(geometry.metric, at);
    if (asks && at[across] >= free.begin[across] && at[across] < free.end[across]) {
      field = module->electric_field(describe(at, covered_sides > 0), field);
    }
    changes(component, at) = field - stored;
    stored = field;
  }
};

/// The Poynting flux of the changes, with the field of the cell inside, which so keeps its heat.
template <class Real>
void add_wall_power(const Wall& wall, const Range& faces, const MeshGeometry& geometry,
                    const Stage<Real>& stage, const Fields& changes) {
  for_each(
      "lodestone::mhd::wall_power", faces, KOKKOS_LAMBDA(Index at) {
        if (changes(covered_field, at) == 0) {
          return;
        }
        Vec3 change;
        for (int turn = 1; turn <= 2; ++turn) {
          const int component = (wall.axis + turn) % 3;
          const int across = 3 - wall.axis - component;
          change[component] =
              0.5 *
              (changes(component, at) +
               changes(component, at + along(across, geometry.lattice.active(across) ? 1 : 0)));
        }
        const Index inside = wall.adjacent(at);
        const double flux =
            cross(change, centre_field(stage.in, stage.in.offset(inside), Layout{}))[wall.axis];
        stage.out(state::energy, inside) +=
            static_cast<Real>((1 - 2 * wall.side) * stage.span() * flux *
                              geometry.metric.area(wall.axis, at) / geometry.metric.volume(inside));
      });
}

}  // namespace

WallEdges::WallEdges(const Workspace& work)
    : work_(&work),
      centres_(centre_table(work.domain)),
      lower_faces_(face_table(work.domain, 0)),
      upper_faces_(face_table(work.domain, 1)) {
  const Block& block = work.domain.block();
  for (const Wall& wall : work.domain.walls()) {
    if (work.settings.sets_wall_edges(wall.axis, wall.side) &&
        wall.face == wall.side * block.cells[wall.axis]) {
      const Range faces = block.interior().with(wall.axis, wall.face, wall.face + 1);
      sides_.push_back({wall, faces.in_blocks_of(wall.ghosts),
                        Fields("lodestone::mhd::wall_edges", covered_field + 1,
                               with_rim(faces, work.geometry.lattice, wall.axis))});
    }
  }
}

template <class Real>
void WallEdges::set(const Stage<Real>& stage, Values edges) const {
  const Settings& settings = work_->settings;
  const MeshGeometry& geometry = work_->geometry;
  for (const Side& side : sides_) {
    const Wall& wall = side.wall;
    const DevicePtr<Boundary>& boundary = *settings.boundary_module(wall.axis, wall.side);
    const double coordinate =
        (wall.side == 0 ? settings.mesh.lower : settings.mesh.upper)[wall.axis];
    const bool conducts = settings.wall_kind(wall.axis, wall.side) == WallKind::reflecting;
    mark_covered(with_rim(side.faces, geometry.lattice, wall.axis), centres_, wall.axis, coordinate,
                 boundary.device(), stage.time, side.changes);
    for (int turn = 1; turn <= 2; ++turn) {
      const int component = (wall.axis + turn) % 3;
      const int across = 3 - wall.axis - component;
      const Range places = side.faces.with(
          across, 0, side.faces.end[across] + (geometry.lattice.active(across) ? 1 : 0));
      for_each(
          "lodestone::mhd::wall_edges", places,
          SetWallEdge{wall, component, coordinate, conducts, boundary.host().parts().electric_field,
                      boundary.device(), geometry, work_->arrays.conductors, lower_faces_,
                      upper_faces_, work_->sums.at(stage.time), edges, side.changes});
    }
    if (stage.has_energy &&
        !stage.strong_field) {  // in which the edges carry all the Poynting flux
      add_wall_power(wall, side.faces, geometry, stage, side.changes);
    }
  }
}

template void WallEdges::set(const Stage<float>&, Values) const;
template void WallEdges::set(const Stage<double>&, Values) const;

}  // namespace lodestone::mhd::detail
