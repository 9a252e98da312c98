#pragma once

// Carries fields from one mesh to another of the same geometry, on the host. Each source cell and
// face has a limited linear profile that depends on its neighbours alone, and each target cell or
// face takes the mean of the profiles that it overlaps. So the result conserves, and has the same
// bits however the target is cut into boxes.

#include <array>

#include "lodestone/start_file.hpp"
#include "remap/axis_map.hpp"
#include "remap/patch.hpp"

namespace lodestone::detail {

class Remap {
 public:
  /// For the target's `cells`. The source must fit the target on every axis.
  Remap(const Mesh& source, const Mesh& target, const Range& cells);

  /// The source's cells that those overlap, and `margin` more on each side that has neighbours.
  Range source_cells(int margin) const;

  /// `source` covers `source_cells(1)` if any target face cuts a cell, or else `source_cells(0)`.
  /// Centred fields count as lying in the cells.
  Patch apply(const Patch& source, const std::vector<StartField>& fields) const;

  const Range& cells() const { return cells_; }
  const AxisMap& along_axis(int axis) const { return maps_.at(axis); }
  bool cuts_cells() const;

  AxisWeight volume_weight(int axis) const;
  /// How the area of the faces across `normal` varies along `axis`, which may be `normal`.
  AxisWeight area_weight(int normal, int axis) const;
  /// Whether the target has one cell along an axis where the source has several.
  bool collapses(int axis) const { return source_cells_[axis] > 1 && !target_active_[axis]; }

 private:
  Range cells_;
  std::array<AxisMap, 3> maps_;
  Geometry geometry_;
  Index source_cells_;
  Triple<bool> source_periodic_;
  Triple<bool> target_active_;
};

/// The sizes of a patch's cells and their overlaps with the target's, along one axis.
class WeightedAxis {
 public:
  WeightedAxis(const Remap& remap, int axis, AxisWeight weight, const Range& source_cells);

  double size(int source_cell) const { return sizes_[source_cell - first_source_]; }
  const std::vector<Overlap>& overlaps(int target_cell) const {
    return overlaps_[target_cell - first_target_];
  }

 private:
  int first_source_;
  int first_target_;
  std::vector<double> sizes_;
  std::vector<std::vector<Overlap>> overlaps_;
};

using WeightedAxes = std::array<WeightedAxis, 3>;

/// For each cell or face, the change of its profile from one side to the other along each axis.
using Slopes = BasicPatch<Vec3>;

/// Monotonised central slopes of one field, scaled so that no profile leaves the range of its
/// neighbours, diagonal ones included. There is none across a wall, or along the normal of a face.
/// `mass` has the slopes of field 0 if the profile is to be weighted by that field.
Slopes find_slopes(const Remap& remap, const WeightedAxes& axes, const Patch& source, int field,
                   Place place, const Slopes* mass = nullptr);

/// Sets the three face fields from `first` on. Inside each source cell the field is Balsara's
/// (2001) quadratic one, whose divergence is the cell's own everywhere.
void remap_faces(const Remap& remap, const Patch& source, int first, Patch& target);

/// The cells on each side that `faces_from_centres` needs.
inline constexpr int centre_margin = 12;

/// Whether the lower and the upper end of an axis have no field across them.
using ClosedEnds = std::array<bool, 2>;

/// Replaces a field of cell values by values on the faces across `axis` whose means are nearly
/// those cell values. A plain interpolation would smooth the field, so it is corrected several
/// times.
void faces_from_centres(Patch& patch, int field, int axis, ClosedEnds closed);

}  // namespace lodestone::detail
