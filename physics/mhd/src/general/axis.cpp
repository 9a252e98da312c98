#include "general/axis.hpp"

#include <cmath>
#include <numbers>

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// `reversed` has a bit for each field that changes its sign.
void turn_over(const Strips::View& strips, const Wall& wall, const Range& ghosts, int half_turn,
               simd::Values values, int count, unsigned reversed, int skipped) {
  for_each(
      "lodestone::mhd::axis_ghosts", ghosts, KOKKOS_LAMBDA(Index at) {
        const int layer =
            wall.side == 0 ? wall.face - 1 - at[wall.axis] : at[wall.axis] - wall.face;
        for (int field = 0; field < count; ++field) {
          const double value = strips(field, wall.side, layer, at, half_turn);
          if (field != skipped) {
            values[field][strips.lattice.offset(at)] =
                field < 32 && ((reversed >> field) & 1U) != 0 ? -value : value;
          }
        }
      });
}

void take_ring_mean(const Strips::View& strips, int side, const Range& edges, simd::Values values,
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
          values[0][strips.lattice.offset(at + along(round, place))] = factor * sum / cells;
        }
      });
}

void bridge_axis(const Strips::View& strips, int side, const Range& faces, int half_turn,
                 simd::Values field) {
  for_each(
      "lodestone::mhd::axis_faces", faces, KOKKOS_LAMBDA(Index at) {
        field[0][strips.lattice.offset(at)] =
            0.5 * (strips(0, side, 0, at, 0) - strips(0, side, 0, at, half_turn));
      });
}

void copy_to_origin(const Range& cells, const Fields& u) {
  for_each(
      "lodestone::mhd::origin_faces", cells.with(0, 0, 1),
      KOKKOS_LAMBDA(Index at) { u(state::face_field, at) = u(state::face_field, at + along(0)); });
}

}  // namespace

Axis::Axis(const Domain& domain, const Layout& layout)
    : mesh_(&domain.mesh()),
      block_(domain.block()),
      magnetic_(layout.magnetic),
      across_(azimuth_axis(mesh_->geometry) - 1),
      round_(across_ + 1) {
  if (mesh_->singular(across_, 0) || mesh_->singular(across_, 1)) {
    strips_.emplace(domain, across_, round_, layout.count() + 2);
    half_turn_ = mesh_->active(round_)
                     ? static_cast<int>(std::lround(std::numbers::pi / mesh_->spacing(round_)))
                     : 0;
  }
}

void Axis::fill(simd::Values values, int count, unsigned reversed, int skipped) {
  const Strips::View strips = strips_->gather_cells(values, count);
  for (const Wall& wall : strips_->walls()) {
    if (mesh_->singular(across_, wall.side)) {
      turn_over(strips, wall, strips_->ghosts_of(wall), half_turn_, values, count, reversed,
                skipped);
    }
  }
}

void Axis::fill_ghosts(const Fields& primitives, const Fields& u) {
  if (!strips_ || strips_->walls().empty()) {
    return;
  }
  const unsigned vector = (1U << across_) | (1U << round_);
  fill(primitives, primitives.count(),
       (vector << state::momentum) | (magnetic_ ? vector << state::face_field : 0), -1);
  if (magnetic_) {
    fill(simd::Values(u).from(state::face_field), 3, vector, across_);
  }
}

void Axis::join_edges(simd::Values edges, double factor) {
  if (!strips_ || strips_->walls().empty()) {
    return;
  }
  const simd::Values along_axis = edges.from(3 - across_ - round_);
  const Strips::View strips = strips_->gather_faces(along_axis, 1, 0);
  for (const Wall& wall : strips_->walls()) {
    if (const Range own = strips_->faces_of(wall);
        mesh_->singular(across_, wall.side) && !own.empty()) {
      take_ring_mean(strips, wall.side, own, along_axis, factor);
    }
  }
}

void Axis::set_faces(const Fields& u) {
  if (across_ == 1 && mesh_->singular(0, 0) && block_.offset.x == 0) {
    copy_to_origin(block_.interior(), u);
  }
  if (!strips_ || strips_->walls().empty()) {
    return;
  }
  const simd::Values field = simd::Values(u).from(state::face_field + across_);
  const Strips::View strips = strips_->gather_faces(field, 1, 1);
  for (const Wall& wall : strips_->walls()) {
    if (mesh_->singular(across_, wall.side)) {
      bridge_axis(strips, wall.side, strips_->faces_of(wall), half_turn_, field);
    }
  }
}

}  // namespace lodestone::mhd::detail
