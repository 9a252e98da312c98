#include "grid/walls.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

/// For a field that has a value on the wall itself. An odd one is mirrored about that value, which
/// keeps the divergence of a face field unchanged in the ghost cells.
template <class Real>
KOKKOS_FUNCTION void fill_staggered(const Wall& wall, const BasicFields<Real>& fields, int field,
                                    Index at, bool odd) {
  const int beyond = at[wall.axis] - wall.face;
  if (beyond != 0) {
    const Real on_wall = fields(field, at - along(wall.axis, beyond));
    const Real source =
        wall.reflecting ? fields(field, at - along(wall.axis, 2 * beyond)) : on_wall;
    fields(field, at) = odd ? 2 * on_wall - source : source;
  }
}

/// For any other field, along one run of ghosts.
template <class Real>
KOKKOS_FUNCTION void fill_centred(const Wall& wall, const BasicFields<Real>& fields, int field,
                                  const Run& run, bool odd) {
  if (run.first[wall.axis] >= wall.ghosts.end[wall.axis]) {
    return;
  }
  const int end = wall.axis == 0 ? std::min(run.end_x, wall.ghosts.end.x) : run.end_x;
  const std::ptrdiff_t step = wall.axis != 0 ? 1 : (wall.reflecting ? -1 : 0);
  const Real* from = &fields(field, wall.source(run.first));
  Real* to = &fields(field, run.first);
  for (int n = 0; n < end - run.first.x; ++n) {
    to[n] = static_cast<Real>(odd ? -1 : 1) * from[n * step];
  }
}

template <class Real>
void fill_wall(const Wall& wall, const Range& range, const BasicFields<Real>& fields,
               const Kokkos::View<WallTraits*>& traits) {
  const Runs runs(range);
  Kokkos::parallel_for(
      "lodestone::walls::fill", flat_policy(runs.count()), KOKKOS_LAMBDA(std::int64_t n) {
        const Run run = runs[n];
        for (int field = 0; field < fields.count(); ++field) {
          const bool odd = wall.reflecting && traits(field).vector_axis == wall.axis;
          if (traits(field).stagger[wall.axis] == 0) {
            fill_centred(wall, fields, field, run, odd);
            continue;
          }
          for (Index at = run.first; at.x < run.end_x; ++at.x) {
            fill_staggered(wall, fields, field, at, odd);
          }
        }
      });
}

}  // namespace

Wall wall_at(const Mesh& mesh, int axis, int side, int face, const Range& cells) {
  return {axis, side, face, mesh.reflects(axis, side),
          side == 0 ? cells.with(axis, cells.begin[axis], face)
                    : cells.with(axis, face, cells.end[axis])};
}

Placement place_in(const Mesh& mesh, Index offset, int level) {
  constexpr int far = 1 << 29;
  Placement place{{}, offset, level, {{-far, -far, -far}, {far, far, far}}};
  for (int axis = 0; axis < 3; ++axis) {
    place.inverse_spacing[axis] = mesh.active(axis) ? 1 / mesh.spacing(axis) : 0;
    if (!mesh.periodic(axis)) {
      place.between_walls.begin[axis] = -offset[axis];
      place.between_walls.end[axis] = mesh.cells[axis] - offset[axis];
    }
  }
  return place;
}

std::vector<Wall> find_walls(const Mesh& mesh, const Block& block) {
  std::vector<Wall> walls;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && !mesh.periodic(axis); ++side) {
      const int face = side * mesh.cells[axis] - block.offset[axis];
      if (const Wall wall = wall_at(mesh, axis, side, face, block.with_ghosts());
          !wall.ghosts.empty()) {
        walls.push_back(wall);
      }
    }
  }
  return walls;
}

WallFiller::WallFiller(const Block& block, const std::vector<FieldInfo>& saved)
    : stored_(block.allocated()), traits_("lodestone::walls::traits", saved.size()) {
  const auto host = Kokkos::create_mirror_view(traits_);
  for (std::size_t field = 0; field < saved.size(); ++field) {
    host(field) = {stagger(saved[field].place), saved[field].vector_axis};
  }
  Kokkos::deep_copy(traits_, host);
}

template <class Real>
void WallFiller::fill(const Wall& wall, const BasicFields<Real>& fields) const {
  const int axis = wall.axis;
  fill_wall(wall,
            stored_.with(axis, wall.ghosts.begin[axis], wall.ghosts.end[axis] + wall.side)
                .in_blocks_of(wall.ghosts),
            fields, traits_);
}

template void WallFiller::fill(const Wall&, const BasicFields<float>&) const;
template void WallFiller::fill(const Wall&, const BasicFields<double>&) const;

}  // namespace lodestone::detail
