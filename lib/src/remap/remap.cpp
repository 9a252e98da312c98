#include "remap/remap.hpp"

namespace lodestone::detail {
namespace {

/// Calls `visit(source cell, weight, middle, size)` for each source cell in the target cell `at`.
template <class Visit>
void visit_overlaps(const WeightedAxes& axes, Index at, const Visit& visit) {
  for (const Overlap& z : axes[2].overlaps(at.z)) {
    for (const Overlap& y : axes[1].overlaps(at.y)) {
      for (const Overlap& x : axes[0].overlaps(at.x)) {
        visit(Index{x.cell, y.cell, z.cell}, x.weight * y.weight * z.weight,
              Vec3{x.middle, y.middle, z.middle}, Vec3{x.size, y.size, z.size});
      }
    }
  }
}

/// A mean that is taken about its first term, so that equal terms keep their bits.
class Mean {
 public:
  void add(double value, double weight) {
    first_ = terms_++ == 0 ? value : first_;
    sum_ += weight * (value - first_);
    weights_ += weight;
  }
  double value() const { return terms_ == 1 ? first_ : first_ + sum_ / weights_; }

 private:
  int terms_ = 0;
  double first_ = 0;
  double sum_ = 0;
  double weights_ = 0;
};

constexpr Vec3 whole_cell{1, 1, 1};

void remap_density(const WeightedAxes& axes, const Patch& source, int field, const Slopes& slopes,
                   Patch& target) {
  visit_on_host(target.cells(), [&](Index at) {
    Mean mean;
    visit_overlaps(axes, at, [&](Index cell, double weight, Vec3 middle, Vec3 size) {
      const double own = source(field, cell);
      mean.add(size == whole_cell ? own : own + dot(slopes(0, cell), middle), weight);
    });
    target(field, at) = mean.value();
  });
}

/// The product of the two linear profiles is integrated exactly, and the profile of `field` is
/// shifted so that the product keeps its mean.
void remap_per_mass(const WeightedAxes& axes, const Patch& source, int field, const Slopes& slopes,
                    const Slopes& mass_slopes, Patch& target) {
  visit_on_host(target.cells(), [&](Index at) {
    Mean mean;
    visit_overlaps(axes, at, [&](Index cell, double weight, Vec3 middle, Vec3 size) {
      double density = source(0, cell);
      double value = source(field, cell);
      if (size != whole_cell) {
        const Vec3 slope = slopes(0, cell);
        const Vec3 mass_slope = mass_slopes(0, cell);
        density += dot(mass_slope, middle);
        value += dot(slope, middle);
        for (int axis = 0; axis < 3; ++axis) {
          value += slope[axis] * mass_slope[axis] / 12 *
                   (size[axis] * size[axis] / density - 1 / source(0, cell));
        }
      }
      mean.add(value, weight * density);
    });
    target(field, at) = mean.value();
  });
}

}  // namespace

Remap::Remap(const Mesh& source, const Mesh& target, const Range& cells)
    : cells_(cells),
      maps_{AxisMap(source, target, 0, cells), AxisMap(source, target, 1, cells),
            AxisMap(source, target, 2, cells)},
      geometry_(target.geometry),
      source_cells_(source.cells),
      source_periodic_{source.periodic(0), source.periodic(1), source.periodic(2)},
      target_active_{target.active(0), target.active(1), target.active(2)} {}

Range Remap::source_cells(int margin) const {
  Range box;
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] = along_axis(axis).first_source() - margin;
    box.end[axis] = along_axis(axis).end_source() + margin;
    if (!source_periodic_[axis] || source_cells_[axis] == 1) {
      box = box.intersection(box.with(axis, 0, source_cells_[axis]));
    }
  }
  return box;
}

bool Remap::cuts_cells() const { return std::ranges::any_of(maps_, &AxisMap::cuts_cells); }

AxisWeight Remap::volume_weight(int axis) const {
  if (geometry_ == Geometry::spherical && axis < 2) {
    return axis == 0 ? AxisWeight::radius_squared : AxisWeight::sine;
  }
  return geometry_ == Geometry::cylindrical && axis == 0 ? AxisWeight::radius : AxisWeight::even;
}

AxisWeight Remap::area_weight(int normal, int axis) const {
  if (normal == 0) {
    return volume_weight(axis);
  }
  const bool spherical = geometry_ == Geometry::spherical;
  if (axis == 0) {
    const bool grows = spherical || (geometry_ == Geometry::cylindrical && normal == 2);
    return grows ? AxisWeight::radius : AxisWeight::even;
  }
  // As in a Metric, a single cell along the polar angle counts as lying on the equator.
  return spherical && axis == 1 && (normal == 1) == target_active_.y ? AxisWeight::sine
                                                                     : AxisWeight::even;
}

Patch Remap::apply(const Patch& source, const std::vector<StartField>& fields) const {
  const auto weighted = [&](int axis) {
    return WeightedAxis(*this, axis, volume_weight(axis), source.cells());
  };
  const WeightedAxes axes{weighted(0), weighted(1), weighted(2)};
  const Slopes mass_slopes = find_slopes(*this, axes, source, 0, Place::cell);
  Patch target(cells_, fields.size());
  for (int field = 0; field < std::ssize(fields); ++field) {
    const Place place = fields[field].stored_place();
    if (place == Place::face_x) {
      remap_faces(*this, source, field, target);
    } else if (fields[field].per_mass) {
      remap_per_mass(axes, source, field,
                     find_slopes(*this, axes, source, field, place, &mass_slopes), mass_slopes,
                     target);
    } else if (field == 0) {
      remap_density(axes, source, field, mass_slopes, target);
    } else if (place == Place::cell) {
      remap_density(axes, source, field, find_slopes(*this, axes, source, field, place), target);
    }
  }
  return target;
}

WeightedAxis::WeightedAxis(const Remap& remap, int axis, AxisWeight weight,
                           const Range& source_cells)
    : first_source_(source_cells.begin[axis]), first_target_(remap.cells().begin[axis]) {
  const AxisMap& map = remap.along_axis(axis);
  for (int cell = first_source_; cell < source_cells.end[axis]; ++cell) {
    sizes_.push_back(map.size_of(cell, weight));
  }
  for (int cell = first_target_; cell < remap.cells().end[axis]; ++cell) {
    overlaps_.push_back(map.overlaps(cell, weight));
  }
}

}  // namespace lodestone::detail
