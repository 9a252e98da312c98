#include "boundaries/strips.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The cells within the strips' depth of the block. Nothing is added along a collapsed axis.
Range near_cells(const Block& block) {
  return simd::Lattice(block).places(Place::cell, {Strips::depth, Strips::depth, Strips::depth});
}

Range with_upper_faces(const Block& block, const Range& cells) {
  return {cells.begin, cells.end + block.margin(1)};
}

Range strip_range(const Block& block, int axis, int round, int layers) {
  const Range places = with_upper_faces(block, near_cells(block));
  const int third = 3 - axis - round;
  return {{0, 0, places.begin[third]}, {block.mesh_cells[round], 2 * layers, places.end[third]}};
}

/// The layers start at the mesh indices `first` and `last`, and run inwards.
template <class Read>
void copy_own_part(const StripView& strips, const Block& block, const Read& read, int count,
                   int first, int last) {
  const int begin = block.offset[strips.round];
  const int top = block.cells[strips.axis];
  const int owned =
      top + (block.offset[strips.axis] + top == block.mesh_cells[strips.axis] ? 1 : 0);
  for_each(
      "lodestone::mhd::strips",
      strips.values.range().with(0, begin, begin + block.cells[strips.round]),
      KOKKOS_LAMBDA(Index place) {
        const int side = place.y / strips.layers;
        const int layer = place.y % strips.layers;
        const int index = (side == 0 ? first + layer : last - layer) - strips.offset[strips.axis];
        const Index at = along(strips.axis, index) + along(strips.round, place.x - begin) +
                         along(strips.third(), place.z);
        for (int field = 0; field < count && index >= 0 && index < owned; ++field) {
          strips.values(field, place) =
              read(field, side, at) + 0.0;  // a sum over ranks leaves no -0
        }
      });
}

template <class Real>
struct ReadPrimitives {
  BasicFields<Real> u;
  Layout layout;
  int axis;
  Range cells;

  KOKKOS_FUNCTION double operator()(int field, int side, Index at) const {
    if (layout.is_face(field)) {
      return u(field, at + along(axis, field == layout.face_field() + axis ? 1 - side : 0));
    }
    const Index cell = cells.nearest(at);
    if (layout.is_energy(field)) {
      return flow_at(u, cell, layout).internal_energy;
    }
    const double value = u(field, cell);
    return field == state::density ? value : value / u(state::density, cell);
  }
};

template <class Real>
struct ReadFaces {
  BasicFields<Real> fields;
  int first;

  KOKKOS_FUNCTION double operator()(int field, int /*side*/, Index at) const {
    return fields(first + field, at);
  }
};

struct ReadEnds {
  Fields ends;
  int axis;

  KOKKOS_FUNCTION double operator()(int field, int side, Index at) const {
    return ends(field, at + along(axis, side - at[axis]));
  }
};

}  // namespace

Strips::Strips(const Domain& domain, int axis, int round, int most_fields)
    : block_(domain.block()), axis_(axis), round_(round) {
  std::ranges::copy_if(domain.walls(), std::back_inserter(walls_),
                       [axis](const Wall& wall) { return wall.axis == axis; });
  ranks_ = domain.communicator().split(walls_.empty() ? 0 : 1 + block_.offset[3 - axis - round]);
  if (!walls_.empty()) {
    storage_ =
        Fields("lodestone::mhd::strips", most_fields, strip_range(block_, axis, round, depth));
  }
}

double Strips::bytes(const Block& block, int axis, int round, int most_fields) {
  return sizeof(double) *
         static_cast<double>(most_fields * strip_range(block, axis, round, depth).size());
}

template <class Read>
StripView Strips::gather(const Read& read, int count, int layers, int inside, bool on_faces) {
  const StripView strips{storage_.reshaped(strip_range(block_, axis_, round_, layers)),
                         block_.offset, axis_, round_, layers};
  if (ranks_.size() > 1) {
    set_to_zero(strips.values);
  }
  copy_own_part(strips, block_, read, count, inside,
                block_.mesh_cells[axis_] - inside - (on_faces ? 0 : 1));
  adder_.add_up(strips.values, count, ranks_);
  return strips;
}

template <class Real>
StripView Strips::gather_cells(const BasicFields<Real>& u, const Layout& layout) {
  return gather(ReadPrimitives<Real>{u, layout, axis_, near_cells(block_)}, layout.count(), depth,
                0, false);
}

template <class Real>
StripView Strips::gather_faces(const BasicFields<Real>& fields, int first, int count, int inside) {
  return gather(ReadFaces<Real>{fields, first}, count, 1, inside, true);
}

StripView Strips::gather_last_cells(const Fields& values) {
  return gather(ReadFaces<double>{values, 0}, 1, 1, 0, false);
}

StripView Strips::gather_ends(const Fields& ends, int count) {
  return gather(ReadEnds{ends, axis_}, count, 1, 0, true);
}

template <class Real>
void Strips::conserve(const Range& cells, const BasicFields<Real>& u, const Layout& layout) {
  for_each(
      "lodestone::mhd::far_ghosts", cells, KOKKOS_LAMBDA(Index at) {
        const Real density = u(state::density, at);
        Real twice_other =
            layout.magnetic ? square_norm(centre_field<Real>(u, u.offset(at), layout)) : 0;
        for (int field = state::momentum; field < state::energy; ++field) {
          twice_other += density * u(field, at) * u(field, at);
          u(field, at) *= density;
        }
        for (int field = layout.first_scalar(); field < layout.count(); ++field) {
          u(field, at) *= density;
        }
        if (layout.has_energy()) {
          u(state::energy, at) += twice_other / 2;
        }
      });
}

Range Strips::faces_of(const Wall& wall) const {
  const bool own = wall.face == wall.side * block_.cells[axis_];
  return own ? near_cells(block_).with(axis_, wall.face, wall.face + 1) : Range{};
}

Range Strips::ghosts_of(const Wall& wall, bool with_faces) const {
  const Range cells = wall.ghosts.intersection(near_cells(block_));
  return with_faces
             ? with_upper_faces(block_, cells).with(axis_, cells.begin[axis_], cells.end[axis_])
             : cells;
}

template StripView Strips::gather_cells(const BasicFields<float>&, const Layout&);
template StripView Strips::gather_cells(const Fields&, const Layout&);
template StripView Strips::gather_faces(const BasicFields<float>&, int, int, int);
template StripView Strips::gather_faces(const Fields&, int, int, int);
template void Strips::conserve(const Range&, const BasicFields<float>&, const Layout&);
template void Strips::conserve(const Range&, const Fields&, const Layout&);

}  // namespace lodestone::mhd::detail
