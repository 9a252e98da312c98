#include "grid/prolongation.hpp"

#include "grid/block_exchange.hpp"
#include "lodestone/child_slopes.hpp"

namespace lodestone::detail {
namespace {

/// A number for each child of a cell, or for its faces across one axis, by `child_number`. A
/// collapsed axis has the same child twice.
using Eight = std::array<double, 8>;

constexpr double sign_of(int child, int axis) { return ((child >> axis) & 1) != 0 ? 1 : -1; }

template <class Visit>
LODESTONE_INLINE void each_child(const Visit& visit) {
  LODESTONE_UNROLL
  for (int n = 0; n < 8; ++n) {
    visit(n);
  }
}

/// Fills the children of one coarse cell, and all their faces and edges that no leaf has given.
template <class Real>
struct ProlongCell {
  const Fields& coarse;
  const BasicFields<Real>& fine;
  const Metric& metric;
  bool uniform;
  Index active;
  Index half;
  Directions interpolated;
  Index at;
  Triple<bool> has_slope;
  bool limited;

  LODESTONE_INLINE Index child(int n) const { return 2 * at + times(active, child_number(n)); }
  LODESTONE_INLINE Index face_of(int axis, int n) const {
    return child(n) + along(axis, active[axis] * ((n >> axis) & 1));
  }

  /// Whether the coarse cell that lies `step` away is covered by a leaf of the fine level.
  LODESTONE_INLINE bool is_given(Index step) const {
    const Index cell = at + times(step, active);
    const auto side = [&](int axis) {
      return cell[axis] < 0 ? -1 : (cell[axis] >= half[axis] ? 1 : 0);
    };
    return !has(interpolated, {side(0), side(1), side(2)});
  }

  LODESTONE_INLINE ChildSlopes slopes_of(int field, Index centre, Triple<bool> axes) const {
    return {centre, axes, [&](Index cell) { return coarse(field, cell); }, limited ? 2.0 : 0.0};
  }

  LODESTONE_INLINE static double offset_of(int n, const ChildSlopes& slopes) {
    return slopes(child_number(n));
  }

  /// The mean of `offset_of`, which the children must give back.
  template <class Weight>
  LODESTONE_INLINE static double mean_offset(const ChildSlopes& slopes, const Weight& weight) {
    const double whole = sum_of_eight(weight);
    return whole != 0
               ? sum_of_eight([&](int n) { return weight(n) * offset_of(n, slopes); }) / whole
               : 0;
  }

  LODESTONE_INLINE double volume(int n) const { return uniform ? 1 : metric.volume(child(n)); }

  LODESTONE_INLINE void fill_cells(int field) const {
    const ChildSlopes slopes = slopes_of(field, at, has_slope);
    const double excess = uniform ? 0 : mean_offset(slopes, [&](int n) { return volume(n); });
    const double own = coarse(field, at);
    each_child([&](int n) {
      fine(field, child(n)) = static_cast<Real>(own + (offset_of(n, slopes) - excess));
    });
  }

  LODESTONE_INLINE void fill_carried(int field, int density) const {
    const auto share = [&](Index cell) { return coarse(field, cell) / coarse(density, cell); };
    const ChildSlopes slopes(at, has_slope, share, 1);
    const double excess =
        mean_offset(slopes, [&](int n) { return volume(n) * fine(density, child(n)); });
    const double own = share(at);
    each_child([&](int n) {
      fine(field, child(n)) =
          static_cast<Real>(fine(density, child(n)) * (own + (offset_of(n, slopes) - excess)));
    });
  }

  /// On a uniform mesh it leaves out a factor that all axes share.
  LODESTONE_INLINE double area(int axis, Index face) const {
    const double inverse_width = metric.placement(at).inverse_spacing[axis];
    return uniform ? inverse_width : metric.area(axis, face);
  }

  /// Sets the fine faces that lie on the cell's two faces across `axis`, and returns them.
  LODESTONE_INLINE Eight fill_outer_faces(int field, int axis) const {
    Triple<bool> across = has_slope;
    across[axis] = false;
    Eight values;
    LODESTONE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const auto on_side = [&](int n) { return (n & ~(1 << axis)) | side << axis; };
      const bool given = is_given(along(axis, 2 * side - 1));
      const Index face = at + along(axis, side * active[axis]);
      const ChildSlopes slopes = given ? ChildSlopes() : slopes_of(field, face, across);
      const double excess = uniform ? 0 : mean_offset(slopes, [&](int n) {
        return area(axis, face_of(axis, on_side(n)));
      });
      each_child([&](int n) {
        if (n == on_side(n)) {
          Real& stored = fine(field, face_of(axis, n));
          if (!given) {
            stored = static_cast<Real>(coarse(field, face) + (offset_of(n, slopes) - excess));
          }
          values[n] = stored;
        }
      });
    }
    return values;
  }

  /// Sets the four faces inside the cell. `extra(n)` is added to the mean of the outer fluxes.
  template <class Extra>
  LODESTONE_INLINE void fill_inner_faces(int field, int axis, const Eight& outer,
                                         const Extra& extra) const {
    each_child([&](int n) {
      if (const int lower = n ^ 1 << axis; lower < n && active[axis] != 0) {
        const double mean = 0.5 * (outer[lower] + outer[n]);
        const double flux = 0.5 * (area(axis, face_of(axis, lower)) * outer[lower] +
                                   area(axis, face_of(axis, n)) * outer[n]);
        const double own_area = area(axis, child(n));
        const double missing = (uniform ? 0 : flux - own_area * mean) + extra(n);
        fine(field, child(n)) = static_cast<Real>(mean + missing / own_area);
      }
    });
  }

  LODESTONE_INLINE void fill_face_vector(int first) const {
    const Triple<Eight> outer{fill_outer_faces(first, 0), fill_outer_faces(first + 1, 1),
                              fill_outer_faces(first + 2, 2)};
    // The moments of the outer fluxes across `axis`, with the signs of the two axes after it.
    const auto moment = [&](int axis, bool with_next, bool with_last) {
      return 0.125 * sum_of_eight([&](int n) {
               return sign_of(n, axis) * (with_next ? sign_of(n, (axis + 1) % 3) : 1) *
                      (with_last ? sign_of(n, (axis + 2) % 3) : 1) * area(axis, face_of(axis, n)) *
                      outer[axis][n];
             });
    };
    const Vec3 twists{moment(0, true, true), moment(1, true, true), moment(2, true, true)};
    const Vec3 squares = squared_widths();
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      const double even = moment(next, false, true) + moment(last, true, false);
      const double along_last = twists[next] * squares[last] / (squares[axis] + squares[last]);
      const double along_next = twists[last] * squares[next] / (squares[axis] + squares[next]);
      fill_inner_faces(first + axis, axis, outer[axis], [&](int n) {
        return even + (sign_of(n, last) * along_last + sign_of(n, next) * along_next);
      });
    }
  }

  LODESTONE_INLINE Vec3 squared_widths() const {
    Vec3 squares;
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double width = metric.length(axis, child(0)) + metric.length(axis, child(7));
      squares[axis] = width * width;
    }
    return squares;
  }

  /// Each fine edge takes the mean of the one, two or four coarse edges that are nearest.
  LODESTONE_INLINE void fill_edges(int field, int axis) const {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    for (int n = 0; n < 18; ++n) {
      const Index place = along(next, n % 3) + along(last, n / 3 % 3) + along(axis, n / 9);
      const Index one = along(next, place[next] - 1);
      const Index other = along(last, place[last] - 1);
      if (is_given(one) || is_given(other) || is_given(one + other)) {
        continue;
      }
      const double sum = sum_of_eight([&](int corner) {
        const Index step = halved(place + child_number(corner));
        const Index edge = at + times(step - along(axis, step[axis]), active);
        const auto value = [&](int steps) {
          return coarse(field, edge + along(axis, has_slope[axis] ? steps : 0));
        };
        const double above = value(1) - value(0);
        return value(0) +
               (place[axis] - 0.5) * 0.5 * simd::minmod(value(0) - value(-1), above, above);
      });
      fine(field, 2 * at + times(place, active)) = static_cast<Real>(0.125 * sum);
    }
  }
};

template <class Real>
struct Prolong {
  Fields coarse;
  BasicFields<Real> fine;
  const LevelTraits* traits;
  Metric metric;
  bool uniform;
  Index active;
  Index half;
  const Directions* interpolated;

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(Index at) const {
    const ProlongCell<Real> cell{coarse,
                                 fine,
                                 metric,
                                 uniform,
                                 active,
                                 half,
                                 interpolated[at.block],
                                 at,
                                 ChildSlopes::open_axes(metric, at),
                                 traits != nullptr};
    for (int field = 0; field < fine.count(); ++field) {
      const LevelTraits own = traits != nullptr ? traits[field] : LevelTraits{};
      const int code = static_cast<int>(own.place);
      if (code == 0) {
        own.carried_by >= 0 ? cell.fill_carried(field, own.carried_by) : cell.fill_cells(field);
      } else if (own.leads_face_vector && field + 2 < fine.count()) {
        cell.fill_face_vector(field);
        field += 2;
      } else if (code < 4) {
        cell.fill_inner_faces(field, code - 1, cell.fill_outer_faces(field, code - 1),
                              [](int) { return 0.0; });
      } else {
        cell.fill_edges(field, code - 4);
      }
    }
  }
};

}  // namespace

std::vector<LevelTraits> level_traits(const std::vector<FieldInfo>& fields) {
  std::vector<LevelTraits> traits;
  for (std::size_t n = 0; n < fields.size(); ++n) {
    const auto lies_across = [&](int axis) {
      return n + axis < fields.size() && fields[n + axis].place == face(axis);
    };
    traits.push_back({fields[n].place, fields[n].carried_by,
                      lies_across(0) && lies_across(1) && lies_across(2)});
  }
  return traits;
}

Prolongation::Prolongation(const ProlongationPlan& plan, const Tree& tree)
    : coarse_cells_(plan.coarse_cells),
      interpolated_(upload("lodestone::blocks::interpolated", plan.interpolated)),
      active_(tree.active()),
      half_(halved(tree.block_cells() + Index{1, 1, 1})) {}

template <class Real>
void Prolongation::apply(const Fields& coarse, const BasicFields<Real>& fine,
                         const LevelTraits* traits, const Metric& metric, bool uniform) const {
  coarse_cells_.for_each(
      "lodestone::blocks::prolong",
      Prolong<Real>{coarse, fine, traits, metric, uniform, active_, half_, interpolated_.data()});
}

template void Prolongation::apply(const Fields&, const BasicFields<float>&, const LevelTraits*,
                                  const Metric&, bool) const;
template void Prolongation::apply(const Fields&, const Fields&, const LevelTraits*, const Metric&,
                                  bool) const;

}  // namespace lodestone::detail
