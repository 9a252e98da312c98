#pragma once

// How the cells of a target mesh lie among those of a source mesh, along one axis. On a periodic
// axis the source's cells are numbered on past both of its ends.

#include <optional>
#include <vector>

#include "lodestone/mesh.hpp"

namespace lodestone::detail {

/// The target's two ends in the source's coordinates.
struct AxisFit {
  double lower;
  double upper;
  bool whole;  ///< whether they are a whole number of the source's lengths apart
};

/// Nothing if the source neither covers the target nor tiles it. A collapsed source covers any.
std::optional<AxisFit> fit_axis(const Mesh& source, const Mesh& target, int axis);

/// A place along the source's axis.
struct AxisPoint {
  int cell;
  double share;  ///< of the cell's width that lies below it; less than 1
};

/// How a volume or an area varies along an axis.
enum class AxisWeight : std::uint8_t { even, radius, radius_squared, sine };

double weight_at(AxisWeight weight, double coordinate);

/// The part of a source cell that lies in a target cell. Sizes are weighted.
struct Overlap {
  int cell;
  double weight;      ///< its size over the target cell's
  double unweighted;  ///< the same if the source cell's size were spread evenly over its width
  double size;        ///< over the source cell's
  double middle;      ///< from -1/2 to 1/2 of the source cell's size
};

class AxisMap {
 public:
  /// For the target's `cells`, which must fit.
  AxisMap(const Mesh& source, const Mesh& target, int axis, const Range& cells);

  /// The source's cells that those overlap are from `first_source` to before `end_source`.
  int first_source() const { return faces_.front().cell; }
  int end_source() const { return faces_.back().cell + (faces_.back().share > 0 ? 1 : 0); }
  /// Whether any of their faces lies inside a source cell.
  bool cuts_cells() const;

  AxisPoint target_face(int index) const { return faces_[index - first_]; }
  std::vector<Overlap> overlaps(int target_cell, AxisWeight weight) const;

  double coordinate(AxisPoint point) const;
  double size_of(int source_cell, AxisWeight weight) const;
  /// The share of its cell's size that lies below a point.
  double size_below(AxisPoint point, AxisWeight weight) const;

 private:
  double width_of(int source_cell) const;
  AxisPoint locate(double position, double round_off) const;

  Mesh source_;
  int axis_;
  int first_;
  std::vector<AxisPoint> faces_;
};

}  // namespace lodestone::detail
