#pragma once

#include "lodestone/block.hpp"
#include "lodestone/geometry.hpp"
#include "lodestone/pack.hpp"

namespace lodestone {

namespace detail {

/// Each is a function of the index on one axis. The first five have a second table, for faces.
enum class MetricTable : std::uint8_t {
  coordinate = 0,
  inverse_step = 2,  ///< across a cell, or between the centres on either side of a face
  factor = 4,        ///< the axis's share of the scales: the radius, the sine, or 1
  inverse_factor = 6,
  cosine = 8,
  extent = 10,
  first_moment = 11,  ///< the integral of `factor` over the cell
  measure = 12,       ///< the axis's share of the volume
  count = 13,
};

}  // namespace detail

/// How the axes turn: the logarithmic derivatives of the scales of y and z along the earlier axes.
template <class Real>
struct Bending {
  Real y_along_x;
  Real z_along_x;
  Real z_along_y;

  /// Of the scale of `axis`, per length along `direction`.
  constexpr Real operator()(int axis, int direction) const {
    if (direction >= axis) {
      return Real{};
    }
    return axis == 1 ? y_along_x : (direction == 0 ? z_along_x : z_along_y);
  }
};

/// Where one of a rank's blocks lies in the mesh.
struct Placement {
  /// Of a uniform Cartesian mesh at the block's level, and 0 on collapsed axes.
  Vec3 inverse_spacing;
  /// The index of the first owned cell, among the cells of its level.
  Index offset;
  int level;
  /// The cells of the whole mesh in the block's own indices, without end along a periodic axis.
  Range between_walls;
};

/// Positions and sizes in the blocks of any mesh, for kernels. It reads tables that its Domain
/// owns. `Real` is double, or a Pack that starts at `at`.
class Metric {
  using Table = detail::MetricTable;

 public:
  Metric() = default;
  Metric(Geometry geometry, Triple<const double*> tables, int table_size,
         const Placement* placements)
      : tables_(tables), table_size_(table_size), placements_(placements), geometry_(geometry) {}

  constexpr Geometry geometry() const { return geometry_; }
  constexpr bool curved() const { return geometry_ != Geometry::cartesian; }
  /// A kernel that is compiled for one geometry tells its own copy so, and loses the others' code.
  constexpr void assume(Geometry geometry) { geometry_ = geometry; }

  /// Of the block that holds `at`.
  LODESTONE_INLINE const Placement& placement(Index at) const {
    return placements_[static_cast<unsigned>(at.block)];
  }

  /// In the mesh's coordinates. Centres lie midway between faces.
  template <class Real = double>
  LODESTONE_INLINE Triple<Real> position(Index at, Place place = Place::cell) const {
    return {read<Real>(Table::coordinate, 0, at, place),
            read<Real>(Table::coordinate, 1, at, place),
            read<Real>(Table::coordinate, 2, at, place)};
  }

  template <class Real = double>
  LODESTONE_INLINE Real volume(Index at) const {
    return read<Real>(Table::measure, 0, at) *
           (read<Real>(Table::measure, 1, at) * read<Real>(Table::measure, 2, at));
  }

  /// Of the lower face of the cell across `axis`.
  template <class Real = double>
  LODESTONE_INLINE Real area(int axis, Index at) const {
    if (axis == 0) {
      const Real radius = read<Real>(Table::factor, 0, at, Place::face_x);
      return (spherical() ? radius * radius : radius) *
             (read<Real>(Table::measure, 1, at) * read<Real>(Table::extent, 2, at));
    }
    return axis == 1 ? read<Real>(spherical() ? Table::first_moment : Table::extent, 0, at) *
                           (read<Real>(Table::factor, 1, at, Place::face_y) *
                            read<Real>(Table::extent, 2, at))
                     : read<Real>(Table::first_moment, 0, at) * read<Real>(Table::extent, 1, at);
  }

  /// The length of a unit of the coordinate of `axis`. It is negative beyond the axis of symmetry.
  template <class Real = double>
  LODESTONE_INLINE Real scale(int axis, Index at, Place place = Place::cell) const {
    return scale_from<Real>(Table::factor, axis, at, place);
  }

  /// Along `axis`, of the cell at its centre or of its edge.
  template <class Real = double>
  LODESTONE_INLINE Real length(int axis, Index at, Place place = Place::cell) const {
    return scale<Real>(axis, at, place) * read<Real>(Table::extent, axis, at);
  }

  /// Turns a difference along `axis`, between the values on either side of `place`, into a
  /// derivative. It is 0 on a collapsed axis, and where the scale is.
  template <class Real = double>
  LODESTONE_INLINE Real per_length(int axis, Index at, Place place = Place::cell) const {
    return scale_from<Real>(Table::inverse_factor, axis, at, place) *
           read<Real>(Table::inverse_step, axis, at, place);
  }

  /// Terms that would be infinite are 0.
  template <class Real = double>
  LODESTONE_INLINE Bending<Real> bending(Index at, Place place = Place::cell) const {
    const Real per_radius = curved() ? read<Real>(Table::inverse_factor, 0, at, place) : Real{};
    if (!spherical()) {
      return {per_radius, Real{}, Real{}};
    }
    return {per_radius, per_radius,
            per_radius * (read<Real>(Table::cosine, 1, at, place) *
                          read<Real>(Table::inverse_factor, 1, at, place))};
  }

  /// The unit vector that points away from the axis of symmetry, in a curved geometry.
  template <class Real = double>
  LODESTONE_INLINE Triple<Real> outwards(Index at) const {
    return {read<Real>(Table::factor, 1, at), read<Real>(Table::cosine, 1, at), Real{}};
  }

 private:
  constexpr bool spherical() const { return geometry_ == Geometry::spherical; }

  template <class Real>
  LODESTONE_INLINE Real read(Table table, int axis, Index at, Place place = Place::cell) const {
    const Index between = stagger(place);
    const int first = static_cast<int>(table) + at.block * static_cast<int>(Table::count);
    if (axis == 0) {
      return simd::load<Real>(tables_.x + ((first + between.x) * table_size_ + at.x));
    }
    return simd::splat<Real>(axis == 1 ? tables_.y[(first + between.y) * table_size_ + at.y]
                                       : tables_.z[(first + between.z) * table_size_ + at.z]);
  }

  template <class Real>
  LODESTONE_INLINE Real scale_from(Table table, int axis, Index at, Place place) const {
    if (axis == 0 || (axis == 2 && !spherical())) {
      return simd::splat<Real>(1);
    }
    const Real radial = read<Real>(table, 0, at, place);
    return axis == 1 ? radial : radial * read<Real>(table, 1, at, place);
  }

  Triple<const double*> tables_{};
  int table_size_ = 0;
  const Placement* placements_ = nullptr;
  Geometry geometry_ = Geometry::cartesian;
};

}  // namespace lodestone
