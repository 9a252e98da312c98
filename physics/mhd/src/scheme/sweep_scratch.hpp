#pragma once

#include "lodestone/tile_sweep.hpp"
#include "scheme/methods.hpp"

namespace lodestone::mhd::detail {

/// Where the sweep keeps its values in a tile's scratch. Each constant is the first of several.
template <class Real, class Method>
struct SweepScratch {
  static constexpr int variables = Method::most_variables;
  static constexpr bool has_field = variables > variable::field;

  // Wide planes: the cells of the present plane, in the mesh's own axes, and so with one more
  // component of the field than a face has.
  static constexpr int cell_planes = variables + (has_field ? 1 : 0);
  /// The gas fields that the sweep moves.
  static constexpr int moved = Method::moves_energy ? +gas_fields : +state::energy;

  // Shared planes.
  static constexpr int edge_emfs = 0;  ///< three in even planes of z, and three in odd ones
  static constexpr int face_emfs = edge_emfs + (has_field ? 6 : 0);  ///< three for each axis
  static constexpr int fluxes = face_emfs + (has_field ? 9 : 0);
  static constexpr int upper_faces = fluxes + moved;
  static constexpr int shared_planes = upper_faces + variables;

  // Own values. Those that are used most often come first, and stay in a GPU's registers.
  static constexpr int lower_face = 0;
  static constexpr int fan = lower_face + variables;  ///< the slowest wave and the fastest
  static constexpr int new_gas =
      fan + (Method::finds_fan_first ? 2 : 0);         ///< as far as the fluxes are known
  static constexpr int pairs_below = new_gas + moved;  ///< a CellPair along x, and one along y
  static constexpr int flux_below = pairs_below + (has_field ? 8 : 0);
  static constexpr int face_below = flux_below + moved;  ///< the upper one of the cell below
  /// The cells that the wide planes will hold next, and the one that they held before.
  static constexpr int cells_above = face_below + variables;
  static constexpr int cell_below = cells_above + Method::largest_radius * cell_planes;
  static constexpr int own_values = cell_below + (Method::largest_radius - 1) * variables;

  /// The wide plane of a variable, for the faces across `axis`.
  static constexpr int cell_plane(int n, int axis) {
    if (n < variable::velocity || n >= variable::energy_ratio) {
      return n < variable::velocity ? n : n + 1;
    }
    const bool is_field = n >= variable::field;
    const int first = is_field ? +variable::field : +variable::velocity;
    const int component = axis + (n - first) + (is_field ? 1 : 0);
    return first + (component < 3 ? component : component - 3);
  }

  /// On the faces across `axis`: the electric field along the next axis and the last, and the
  /// `upwind_share`.
  static constexpr int emf_along_next(int axis) { return face_emfs + 3 * axis; }
  static constexpr int emf_along_last(int axis) { return face_emfs + 3 * axis + 1; }
  static constexpr int upwind(int axis) { return face_emfs + 3 * axis + 2; }

  static constexpr int edge_emf(int component, int z) {
    return edge_emfs + 3 * (z & 1) + component;
  }

  /// The shapes of the teams are those that ran fastest on a Hopper GPU.
  static constexpr simd::TileNeeds needs() {
    if (is_planar<Method>) {
      return {.reach = Method::largest_radius,
              .wide_planes = cell_planes + Method::planes_of_terms,
              .shared_planes = shared_planes,
              .own_values = pairs_below,
              .in_registers = pairs_below,
              .threads = 256,
              .teams = has_field ? 2 : 3};
    }
    const bool narrow = simd::is_narrow<Real>;
    const bool light = Method::largest_radius == 1 && !Method::allows_upwind_edges;
    const bool has_registers_to_spare =
        !narrow && !Method::allows_upwind_edges && !(light && has_field);
    const int threads = narrow ? (light ? 768 : 640) : (light ? 512 : 384);
    return {.rim = 1,
            .reach = Method::largest_radius,
            .wide_planes = cell_planes,
            .shared_planes = shared_planes,
            .own_values = own_values,
            .in_registers = has_registers_to_spare ? cells_above - (has_field ? 1 : 0) : flux_below,
            .threads = has_field ? threads : 256,
            .teams = has_field ? 1 : (narrow ? 3 : 2)};
  }
};

}  // namespace lodestone::mhd::detail
