#include "boundaries/axis.hpp"

#include <cmath>
#include <numbers>

#include "boundaries/walls.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The cells half a turn away, whose vectors point the other way across the axis and round it.
struct TurnedOver {
  StripView strips;
  int side;
  int half_turn;
  Layout layout;

  KOKKOS_FUNCTION double operator()(int field, int layer, Index at) const {
    const int component = field - (layout.is_face(field) ? layout.face_field() : +state::momentum);
    const double value = strips(field, side, layer, at, half_turn);
    return component == strips.axis || component == strips.round ? -value : value;
  }
};

void take_ring_mean(const StripView& strips, int side, const Range& edges, const Fields& values,
                    double factor) {
  const int round = strips.round;
  const int cells = strips.values.range().end.x;
  for_each(
      "lodestone::mhd::axis_edges", edges.with(round, 0, 1), KOKKOS_LAMBDA(Index at) {
        double sum = 0;
        for (int place = 0; place < cells; ++place) {
          sum += strips.values(0, {place, side, at[strips.third()]});
        }
        for (int place = edges.begin[round]; place < edges.end[round]; ++place) {
          values(0, at + along(round, place)) = factor * sum / cells;
        }
      });
}

template <class Real>
void bridge_axis(const StripView& strips, int side, const Range& faces, int half_turn,
                 const BasicFields<Real>& u, int field) {
  for_each(
      "lodestone::mhd::axis_faces", faces, KOKKOS_LAMBDA(Index at) {
        u(field, at) = static_cast<Real>(
            0.5 * (strips(0, side, 0, at, 0) - strips(0, side, 0, at, half_turn)));
      });
}

template <class Real>
void scale_values(const Range& places, const BasicFields<Real>& values, int field, double factor) {
  for_each(
      "lodestone::mhd::on_axis", places, KOKKOS_LAMBDA(Index at) {
        values(field, at) = factor != 0 ? static_cast<Real>(factor * values(field, at)) : 0;
      });
}

template <class Real>
void copy_to_origin(const Range& cells, const BasicFields<Real>& u, int field) {
  for_each(
      "lodestone::mhd::origin_faces", cells.with(0, 0, 1),
      KOKKOS_LAMBDA(Index at) { u(field, at) = u(field, at + along(0)); });
}

}  // namespace

SymmetryAxis::SymmetryAxis(const Domain& domain, const Layout& layout)
    : mesh_(&domain.mesh()),
      block_(domain.block()),
      layout_(layout),
      across_(azimuth_axis(mesh_->geometry) - 1),
      round_(across_ + 1) {
  if (bounds(*mesh_) && mesh_->active(round_)) {
    strips_.emplace(domain, across_, round_, layout.count());
    half_turn_ = static_cast<int>(std::lround(std::numbers::pi / mesh_->spacing(round_)));
  }
  for (const Wall& wall : domain.walls()) {
    if (mesh_->singular(wall.axis, wall.side) && wall.axis != across_) {
      origin_ = wall;
    } else if (mesh_->singular(wall.axis, wall.side) && !strips_) {
      axisymmetric_walls_.push_back(wall);
    }
  }
}

bool SymmetryAxis::bounds(const Mesh& mesh) {
  const int across = azimuth_axis(mesh.geometry) - 1;
  return mesh.singular(across, 0) || mesh.singular(across, 1);
}

Range SymmetryAxis::places_on(const Wall& wall) const {
  const Range all{{}, block_.cells + block_.margin(1)};
  return all.intersection(all.with(wall.axis, wall.face, wall.face + 1)).in_blocks_of(wall.ghosts);
}

std::vector<Wall> SymmetryAxis::walls_on_axis() const {
  std::vector<Wall> walls = strips_->walls();
  std::erase_if(walls, [&](const Wall& wall) { return !mesh_->singular(across_, wall.side); });
  return walls;
}

template <class Real>
void SymmetryAxis::fill_ghosts(const BasicFields<Real>& u) {
  for (const Wall& wall : axisymmetric_walls_) {
    fill_axisymmetric_ghosts(wall, round_, layout_, u);
  }
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_cells(u, layout_);
  for (const Wall& wall : walls_on_axis()) {
    strips_->fill_ghosts(wall, u, layout_, TurnedOver{strips, wall.side, half_turn_, layout_});
  }
}

void SymmetryAxis::join_edges(simd::Values edges, double factor) {
  const Fields along_axis(edges[(round_ + 1) % 3], 1, block_.allocated());
  for (const Wall& wall : axisymmetric_walls_) {
    if (factor != 1) {
      scale_values(places_on(wall), along_axis, 0, factor);
    }
  }
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_faces(along_axis, 0, 1);
  for (const Wall& wall : walls_on_axis()) {
    if (const Range own = strips_->faces_of(wall); !own.empty()) {
      take_ring_mean(strips, wall.side, own, along_axis, factor);
    }
  }
}

template <class Real>
void SymmetryAxis::set_faces(const BasicFields<Real>& u) {
  if (!layout_.magnetic) {
    return;
  }
  if (origin_ && origin_->face == 0) {
    copy_to_origin(block_.interior().in_blocks_of(origin_->ghosts), u, layout_.face_field());
  }
  const int field = layout_.face_field() + across_;
  for (const Wall& wall : axisymmetric_walls_) {
    scale_values(places_on(wall), u, field, 0);
  }
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_faces(u, field, 1, 1);
  for (const Wall& wall : walls_on_axis()) {
    bridge_axis(strips, wall.side, strips_->faces_of(wall), half_turn_, u, field);
  }
}

template void SymmetryAxis::fill_ghosts(const BasicFields<float>&);
template void SymmetryAxis::fill_ghosts(const Fields&);
template void SymmetryAxis::set_faces(const BasicFields<float>&);
template void SymmetryAxis::set_faces(const Fields&);

}  // namespace lodestone::mhd::detail
