#pragma once

#include "lodestone/domain.hpp"
#include "lodestone/field_adder.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::mhd::detail {

/// Copies of the layers at both ends of an axis, whole along a periodic axis `round`. They serve
/// boundaries whose ghosts come from far along that.
class Strips {
 public:
  static constexpr int depth = 3;

  /// What a kernel captures.
  struct View {
    Fields values;
    simd::Lattice lattice;
    Index offset;
    int axis;
    int round;
    int layers;

    constexpr int third() const { return 3 - axis - round; }

    /// Layer `layer` from an end, `shift` cells further round than `at`.
    KOKKOS_FUNCTION double operator()(int field, int side, int layer, Index at, int shift) const {
      const int cells = values.range().end.x;
      const int place = ((at[round] + offset[round] + shift) % cells + cells) % cells;
      return values(field, {place, side * layers + layer, at[third()]});
    }
  };

  /// Collective.
  Strips(const Domain& domain, int axis, int round, int most_fields);

  /// This block's walls across the axis. A block without any has nothing to do.
  const std::vector<Wall>& walls() const { return walls_; }

  // Collective over the blocks that have such walls.
  View gather_cells(simd::Values values, int count);
  /// The one layer of faces or edges that lies `inside` layers from each end.
  View gather_faces(simd::Values values, int count, int inside);

  /// The faces of a wall, with the edges that bound them; empty unless they are the block's own.
  Range faces_of(const Wall& wall) const;
  /// The ghosts of a wall that the strips are deep enough for.
  Range ghosts_of(const Wall& wall) const;

 private:
  View gather(simd::Values values, int count, int layers, int first, int last);

  Block block_;
  int axis_;
  int round_;
  std::vector<Wall> walls_;
  Communicator ranks_;
  Fields storage_;
  FieldAdder adder_;
};

}  // namespace lodestone::mhd::detail
