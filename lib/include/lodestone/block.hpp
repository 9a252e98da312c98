#pragma once

#include "lodestone/range.hpp"

namespace lodestone {

/// One rank's part of the mesh, small enough to capture in kernels. Its own cells start at index 0
/// and ghost cells lie on either side. Collapsed y and z axes have no ghosts; x always has them,
/// because vector loads run along it. Its lengths and positions are those of a uniform Cartesian
/// mesh; a Metric serves any mesh.
///
/// In a mesh of many blocks it stands for all of the rank's blocks, which have one shape, and its
/// ranges span them all. Only a Metric then knows their positions and sizes.
struct Block {
  Index cells;       ///< owned cells
  Index ghosts;      ///< ghost layers on each side
  Index offset;      ///< mesh index of the first owned cell
  Index mesh_cells;  ///< cells of the whole mesh
  Vec3 mesh_lower;
  Vec3 spacing;
  int count = 1;  ///< of blocks on this rank

  constexpr bool active(int axis) const { return mesh_cells[axis] > 1; }
  constexpr double cell_volume() const { return spacing.x * spacing.y * spacing.z; }

  /// 1 / spacing, and 0 on collapsed axes so that derivatives along them vanish.
  constexpr Vec3 inverse_spacing() const {
    return {active(0) ? 1 / spacing.x : 0, active(1) ? 1 / spacing.y : 0,
            active(2) ? 1 / spacing.z : 0};
  }

  /// `layers` on the axes that have ghosts, 0 on the others.
  constexpr Index margin(int layers) const {
    return {ghosts.x > 0 ? layers : 0, ghosts.y > 0 ? layers : 0, ghosts.z > 0 ? layers : 0};
  }

  /// The owned cells, or all the faces or edges that bound them.
  constexpr Range interior(Place place = Place::cell) const {
    const Index between = stagger(place);
    const Index room = margin(1);
    return {{},
            cells + Index{between.x * room.x, between.y * room.y, between.z * room.z, count - 1}};
  }

  constexpr Range with_ghosts(Place place = Place::cell) const {
    return interior(place).grown(ghosts);
  }

  /// Indices that have storage: enough for any place, so that all fields share one layout. Rows are
  /// padded to whole cache lines, with elements that no halo fills.
  constexpr Range allocated() const {
    constexpr int line = 8;
    const Range used{Index{} - ghosts, interior().end + ghosts + margin(1)};
    return used.with(0, used.begin.x, used.begin.x + (used.extent().x + line - 1) / line * line);
  }

  constexpr double coordinate(int axis, int index, bool between_cells = false) const {
    const double steps = active(axis) ? offset[axis] + index + (between_cells ? 0.0 : 0.5) : 0.5;
    return mesh_lower[axis] + steps * spacing[axis];
  }

  constexpr Vec3 position(Index at, Place place = Place::cell) const {
    const Index between = stagger(place);
    return {coordinate(0, at.x, between.x != 0), coordinate(1, at.y, between.y != 0),
            coordinate(2, at.z, between.z != 0)};
  }
};

/// A block of any rank.
struct PlacedBlock {
  int rank;
  int number;  ///< among the blocks of its rank
  int level;
  Range cells;  ///< among those of its level
};

}  // namespace lodestone
