#include "general/strips.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

Range strip_range(const Block& block, int axis, int round, int layers) {
  const Range cells = block.with_ghosts();
  const int third = 3 - axis - round;
  return {{0, 0, block.active(third) ? cells.begin[third] : 0},
          {block.mesh_cells[round], 2 * layers, block.active(third) ? cells.end[third] : 1}};
}

/// The layers start at the mesh indices `first` and `last`, and run inwards.
void copy_own_part(const Strips::View& strips, const Block& block, simd::Values values, int count,
                   int first, int last) {
  const int begin = block.offset[strips.round];
  const int top = block.cells[strips.axis];
  const int owned =
      top + (block.offset[strips.axis] + top == block.mesh_cells[strips.axis] ? 1 : 0);
  for_each(
      "lodestone::mhd::strips",
      strips.values.range().with(0, begin, begin + block.cells[strips.round]),
      KOKKOS_LAMBDA(Index place) {
        const int layer = place.y % strips.layers;
        const int index =
            (place.y < strips.layers ? first + layer : last - layer) - strips.offset[strips.axis];
        const std::int64_t offset =
            strips.lattice.offset(along(strips.axis, index) + along(strips.round, place.x - begin) +
                                  along(strips.third(), place.z));
        for (int field = 0; field < count && index >= 0 && index < owned; ++field) {
          strips.values(field, place) =
              values[field][offset] + 0.0;  // as a sum over ranks leaves -0
        }
      });
}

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

Strips::View Strips::gather_cells(simd::Values values, int count) {
  return gather(values, count, depth, 0, block_.mesh_cells[axis_] - 1);
}

Strips::View Strips::gather_faces(simd::Values values, int count, int inside) {
  return gather(values, count, 1, inside, block_.mesh_cells[axis_] - inside);
}

Strips::View Strips::gather(simd::Values values, int count, int layers, int first, int last) {
  const View strips{storage_.reshaped(strip_range(block_, axis_, round_, layers)),
                    simd::Lattice(block_),
                    block_.offset,
                    axis_,
                    round_,
                    layers};
  if (ranks_.size() > 1) {
    set_to_zero(strips.values);
  }
  copy_own_part(strips, block_, values, count, first, last);
  adder_.add_up(strips.values, count, ranks_);
  return strips;
}

Range Strips::faces_of(const Wall& wall) const {
  const bool own = wall.face == wall.side * block_.cells[axis_];
  return own ? simd::Lattice(block_)
                   .places(Place::cell, {depth, depth, depth})
                   .with(axis_, wall.face, wall.face + 1)
             : Range{};
}

Range Strips::ghosts_of(const Wall& wall) const {
  return wall.ghosts.intersection(simd::Lattice(block_).places(Place::cell, {depth, depth, depth}));
}

}  // namespace lodestone::mhd::detail
