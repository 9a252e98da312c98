#pragma once

#include "cell.hpp"
#include "lodestone/domain.hpp"
#include "lodestone/field_adder.hpp"
#include "lodestone/loops.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::mhd::detail {

/// What a kernel reads of some Strips.
struct StripView {
  Fields values;  ///< over the place round the ring, the end and layer, and the third axis
  Index offset;   ///< of the block
  int axis;
  int round;
  int layers;

  constexpr int third() const { return 3 - axis - round; }

  /// Layer `layer` from the end `side`, `shift` cells further round than `at`.
  KOKKOS_FUNCTION double operator()(int field, int side, int layer, Index at, int shift) const {
    const int cells = values.range().end.x;
    const int place = ((at[round] + offset[round] + shift) % cells + cells) % cells;
    return values(field, {place, side * layers + layer, at[third()]});
  }
};

/// Copies of the layers at both ends of an axis, whole along a periodic axis `round`. They serve
/// boundaries whose ghosts come from far along that.
class Strips {
 public:
  static constexpr int depth = 3;

  /// Collective.
  Strips(const Domain& domain, int axis, int round, int most_fields);

  static double bytes(const Block& block, int axis, int round, int most_fields);

  /// This block's walls across the axis. A block without any has nothing to do.
  const std::vector<Wall>& walls() const { return walls_; }

  // These are collective over the blocks that have such walls.

  /// The cells near the ends, with their velocity, internal energy and concentrations in place of
  /// the conserved fields. The field across the axis is that on the face away from the end.
  template <class Real>
  StripView gather_cells(const BasicFields<Real>& u, const Layout& layout);

  /// The one layer of faces or edges that lies `inside` layers from each end, of `count` fields
  /// from `first` on.
  template <class Real>
  StripView gather_faces(const BasicFields<Real>& fields, int first, int count, int inside = 0);

  /// The same for the cells that touch the ends, of one field.
  StripView gather_last_cells(const Fields& values);

  /// The same for fields that hold only the two ends, at 0 and 1 along the axis.
  StripView gather_ends(const Fields& ends, int count);

  /// Sets the ghosts of a wall from `image(field, layer, at)`, which is laid out as `gather_cells`.
  template <class Real, class Image>
  void fill_ghosts(const Wall& wall, const BasicFields<Real>& u, const Layout& layout,
                   const Image& image) const {
    set_primitive_ghosts(wall, ghosts_of(wall, true), u, layout, image);
    conserve(ghosts_of(wall, false), u, layout);
  }

  /// The faces of a wall, with the edges that bound them; empty unless they are the block's own.
  Range faces_of(const Wall& wall) const;

  template <class Real, class Image>
  static void set_primitive_ghosts(const Wall& wall, const Range& ghosts,
                                   const BasicFields<Real>& u, const Layout& layout,
                                   const Image& image) {
    for_each(
        "lodestone::mhd::far_ghosts", ghosts, KOKKOS_LAMBDA(Index at) {
          const int layer =
              wall.side == 0 ? wall.face - 1 - at[wall.axis] : at[wall.axis] - wall.face;
          for (int field = 0; field < u.count(); ++field) {
            const bool is_normal = layout.magnetic && field == layout.face_field() + wall.axis;
            u(field, at + along(wall.axis, is_normal ? wall.side : 0)) =
                static_cast<Real>(image(field, layer, at));
          }
        });
  }

  /// Turns those values into the conserved ones, in place.
  template <class Real>
  static void conserve(const Range& cells, const BasicFields<Real>& u, const Layout& layout);

 private:
  /// The ghosts of a wall that the strips are deep enough for, or those and their upper faces along
  /// the other axes.
  Range ghosts_of(const Wall& wall, bool with_faces) const;

  /// `read(field, side, at)` gives the block's own values. The layers start `inside` cells or faces
  /// from the ends, and run inwards.
  template <class Read>
  StripView gather(const Read& read, int count, int layers, int inside, bool on_faces);

  Block block_;
  int axis_;
  int round_;
  std::vector<Wall> walls_;
  Communicator ranks_;
  Fields storage_;
  FieldAdder adder_;
};

}  // namespace lodestone::mhd::detail
