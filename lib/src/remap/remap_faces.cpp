#include "remap/remap.hpp"

namespace lodestone::detail {
namespace {

/// The normal field on the source's faces across one axis.
class FaceProfiles {
 public:
  FaceProfiles(const Remap& remap, const Patch& source, int field, int normal)
      : source_(&source),
        field_(field),
        normal_(normal),
        axes_{weighted(remap, 0), weighted(remap, 1), weighted(remap, 2)},
        slopes_(find_slopes(remap, axes_, source, field, face(normal))) {
    for (int index = source.cells().begin[normal]; index <= source.cells().end[normal]; ++index) {
      scales_.push_back(weight_at(remap.area_weight(normal, normal),
                                  remap.along_axis(normal).coordinate({index, 0})));
    }
  }

  /// `turn` is 1 for the axis after the normal, and 2 for the last.
  const WeightedAxis& across(int turn) const { return axes_.at((normal_ + turn) % 3); }

  /// The factor in a face's area that depends on its place along the normal, and all the rest.
  double scale(Index at) const { return scales_[at[normal_] - source_->cells().begin[normal_]]; }
  double extent(Index at) const {
    return across(1).size(at[(normal_ + 1) % 3]) * across(2).size(at[(normal_ + 2) % 3]);
  }

  /// What a part of the face `at` adds to the mean over a target face.
  double share_of_mean(Index at, const Overlap& next, const Overlap& last) const {
    const double mean = (*source_)(field_, at) * (next.weight * last.weight);
    if (next.size == 1 && last.size == 1) {
      return mean;
    }
    const Vec3 slope = slopes_(0, at);
    return mean + slope[(normal_ + 1) % 3] * next.middle * (next.weight * last.unweighted) +
           slope[(normal_ + 2) % 3] * last.middle * (next.unweighted * last.weight);
  }

  /// The flux that leaves a cell through its two faces below a plane across `axis`, beyond what it
  /// would be if it were spread evenly. That plane has `share` of the cell's width below it, and
  /// `size` of the faces' area.
  double excess_outflow(Index cell, int axis, double share, double size) const {
    const auto excess = [&](Index at) {
      return scale(at) * ((*source_)(field_, at) * (size - share) +
                          slopes_(0, at)[axis] * 0.5 * size * (size - 1));
    };
    return extent(cell) * (excess(cell + along(normal_)) - excess(cell));
  }

 private:
  WeightedAxis weighted(const Remap& remap, int axis) const {
    return {remap, axis, remap.area_weight(normal_, axis), source_->cells()};
  }

  const Patch* source_;
  int field_;
  int normal_;
  WeightedAxes axes_;
  Slopes slopes_;
  std::vector<double> scales_;
};

using AllProfiles = std::array<FaceProfiles, 3>;

/// A plane through the source on which target faces take their field.
struct Plane {
  AxisPoint point;
  double weight;
  double scale;     ///< as FaceProfiles::scale
  Vec3 area_below;  ///< the share of the cell's faces across each axis
};

/// The plane of a target face; or, across an axis that collapses, one in each source cell.
std::vector<Plane> planes_of(const Remap& remap, int normal, int index) {
  const AxisMap& map = remap.along_axis(normal);
  const auto plane = [&](AxisPoint point, double weight) {
    Plane result{
        point, weight, weight_at(remap.area_weight(normal, normal), map.coordinate(point)), {}};
    for (int axis = 0; axis < 3; ++axis) {
      result.area_below[axis] = map.size_below(point, remap.area_weight(axis, normal));
    }
    return result;
  };
  if (!remap.collapses(normal)) {
    return {plane(map.target_face(index), 1)};
  }
  std::vector<Plane> planes;
  for (const Overlap& part : map.overlaps(0, remap.volume_weight(normal))) {
    planes.push_back(plane({part.cell, 0.5 + part.middle}, part.weight));
  }
  return planes;
}

/// What a part of a plane through the source cell `cell` adds to the mean over a target face.
double share_on_plane(const AllProfiles& profiles, int normal, const Plane& plane, Index cell,
                      const Overlap& next, const Overlap& last) {
  const FaceProfiles& own = profiles.at(normal);
  const double share = plane.point.share;
  if (share == 0) {
    return own.share_of_mean(cell, next, last);
  }
  const Index above = cell + along(normal);
  const double lower = own.scale(cell) * own.share_of_mean(cell, next, last);
  const double upper = own.scale(above) * own.share_of_mean(above, next, last);
  double outflow = 0;
  for (const int side : {(normal + 1) % 3, (normal + 2) % 3}) {
    outflow += profiles.at(side).excess_outflow(cell, normal, share, plane.area_below[side]);
  }
  return (lower + share * (upper - lower) -
          outflow / own.extent(cell) * (next.unweighted * last.unweighted)) /
         plane.scale;
}

void remap_component(const Remap& remap, const AllProfiles& profiles, int normal, int field,
                     Patch& target) {
  const Range faces = places_of(target.cells(), face(normal));
  std::vector<std::vector<Plane>> planes;
  for (int index = faces.begin[normal]; index < faces.end[normal]; ++index) {
    planes.push_back(planes_of(remap, normal, index));
  }
  const int next_axis = (normal + 1) % 3;
  const int last_axis = (normal + 2) % 3;
  visit_on_host(faces, [&](Index at) {
    double mean = -0.0;  // Adding to this changes no bit of any number.
    for (const Plane& plane : planes[at[normal] - faces.begin[normal]]) {
      for (const Overlap& last : profiles.at(normal).across(2).overlaps(at[last_axis])) {
        for (const Overlap& next : profiles.at(normal).across(1).overlaps(at[next_axis])) {
          const Index cell = along(normal, plane.point.cell) + along(next_axis, next.cell) +
                             along(last_axis, last.cell);
          mean += plane.weight * share_on_plane(profiles, normal, plane, cell, next, last);
        }
      }
    }
    target(field, at) = mean;
  });
}

/// Adds the linear interpolation of `cells` to `faces`, which is one longer.
void add_interpolated(const std::vector<double>& cells, std::vector<double>& faces) {
  const std::size_t count = cells.size();
  for (std::size_t n = 1; n < count; ++n) {
    faces[n] += 0.5 * (cells[n - 1] + cells[n]);
  }
  const std::size_t inwards = count > 1 ? 1 : 0;
  faces.front() += cells.front() + 0.5 * (cells.front() - cells[inwards]);
  faces.back() += cells.back() + 0.5 * (cells.back() - cells[count - 1 - inwards]);
}

}  // namespace

void remap_faces(const Remap& remap, const Patch& source, int first, Patch& target) {
  const AllProfiles profiles{FaceProfiles(remap, source, first, 0),
                             FaceProfiles(remap, source, first + 1, 1),
                             FaceProfiles(remap, source, first + 2, 2)};
  for (int normal = 0; normal < 3; ++normal) {
    remap_component(remap, profiles, normal, first + normal, target);
  }
}

void faces_from_centres(Patch& patch, int field, int axis, ClosedEnds closed) {
  const Range& cells = patch.cells();
  const int count = cells.extent()[axis];
  std::vector<double> misfit(static_cast<std::size_t>(count));
  std::vector<double> faces;
  visit_on_host(cells.with(axis, cells.begin[axis], cells.begin[axis] + 1), [&](Index first) {
    faces.assign(misfit.size() + 1, 0);
    // Each pass reaches one cell further, and leaves sin²(k dx / 2) of the misfit of a wave.
    for (int pass = 0; pass < centre_margin; ++pass) {
      for (int n = 0; n < count; ++n) {
        misfit[n] = patch(field, first + along(axis, n)) - 0.5 * (faces[n] + faces[n + 1]);
      }
      add_interpolated(misfit, faces);
      faces.front() = closed[0] ? 0 : faces.front();
      faces.back() = closed[1] ? 0 : faces.back();
    }
    for (int n = 0; n <= count; ++n) {
      patch(field, first + along(axis, n)) = faces[n];
    }
  });
}

}  // namespace lodestone::detail
