#pragma once

#include "lodestone/mhd/detail/axis_table.hpp"
#include "lodestone/mhd/detail/layout.hpp"

namespace lodestone::mhd::detail {

/// Primitive values are stored like the state: velocity for momentum, pressure for energy, and
/// concentrations for the densities of scalars.
KOKKOS_INLINE_FUNCTION void store_gas(const Fields& primitives, Index at, const Primitive& gas) {
  primitives(state::density, at) = gas.density;
  primitives(state::energy, at) = gas.pressure;
  for (int axis = 0; axis < 3; ++axis) {
    primitives(state::momentum + axis, at) = gas.velocity[axis];
  }
}

/// The curl on the lower face across `axis`, by Stokes's theorem; 0 if it has no area.
/// `on_edge(component, across, side)` is on that face's edge at one side of the axis `across`.
template <class Real, class OnEdge>
LODESTONE_INLINE Real curl_on_face(const Metric& metric, Index at, int axis,
                                   const OnEdge& on_edge) {
  const auto change = [&](int component, int across) {
    const Real lower = metric.length<Real>(component, at, edge(component));
    const Real upper = metric.length<Real>(component, at + along(across), edge(component));
    const Real below = on_edge(component, across, 0);
    return upper * (on_edge(component, across, 1) - below) + (upper - lower) * below;
  };
  const int next = (axis + 1) % 3;
  const int last = (axis + 2) % 3;
  const Real area = metric.area<Real>(axis, at);
  return area != 0 ? (change(last, next) - change(next, last)) * simd::reciprocal(area) : Real{};
}

struct Sampling {
  Fields primitives;
  Layout layout;
  Metric metric;
  AxisTable centres;
  AxisTable lower_faces;
  AxisTable upper_faces;
  int finest_level;

  /// Into how many parts the finest level cuts a cell along `axis`. A coarse face or edge takes the
  /// mean over those, so that the field has no divergence where levels meet.
  KOKKOS_FUNCTION int parts_along(int axis, Index at) const {
    const Placement& place = metric.placement(at);
    return place.inverse_spacing[axis] != 0 ? 1 << (finest_level - place.level) : 1;
  }

  /// The middle of one of those parts.
  KOKKOS_FUNCTION double middle_of_part(int axis, Index at, int part, int parts) const {
    const double lower = lower_faces(at)[axis];
    return parts == 1 ? centres(at)[axis]
                      : lower + (part + 0.5) / parts * (upper_faces(at)[axis] - lower);
  }

  KOKKOS_FUNCTION Vec3 position(Index at, Place place) const {
    Vec3 result = centres(at);
    for (int axis = 0; axis < 3; ++axis) {
      result[axis] = stagger(place)[axis] != 0 ? lower_faces(at)[axis] : result[axis];
    }
    return result;
  }
};

template <class Gas>
struct SampleGas : Sampling {
  Gas gas;

  /// How the area of a face across `axis` varies with the place on it.
  KOKKOS_FUNCTION double area_share(int axis, Vec3 point) const {
    const bool spherical = metric.geometry() == Geometry::spherical;
    if (axis == 0) {
      return spherical ? std::sin(point.y) : 1;
    }
    return spherical || (metric.curved() && axis == 2) ? point.x : 1;
  }

  /// The mean normal field over at most `most` parts each way, and whether it varies among them.
  KOKKOS_FUNCTION double face_mean(int axis, Index at, int most, bool& varies) const {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    const int along_next = std::min(parts_along(next, at), most);
    const int along_last = std::min(parts_along(last, at), most);
    Vec3 point = position(at, face(axis));
    double first = 0;
    double sum = 0;
    double area = 0;
    for (int n = 0; n < along_next * along_last; ++n) {
      point[next] = middle_of_part(next, at, n % along_next, along_next);
      point[last] = middle_of_part(last, at, n / along_next, along_last);
      const double field = gas(point).field[axis];
      first = n == 0 ? field : first;
      varies = varies || field != first;
      sum += area_share(axis, point) * (field - first);
      area += area_share(axis, point);
    }
    return varies && area != 0 ? first + sum / area : first;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    store_gas(primitives, at, gas(centres(at)));
    // A field that is the same in the first few parts is spared the thousands of a deep tree.
    constexpr int few = 8;
    const bool has_more = 1 << (finest_level - metric.placement(at).level) > few;
    for (int axis = 0; axis < 3 && layout.magnetic; ++axis) {
      bool varies = false;
      const double rough = face_mean(axis, at, few, varies);
      primitives(state::face_field + axis, at) =
          varies && has_more ? face_mean(axis, at, 1 << finest_level, varies) : rough;
    }
  }
};

template <class Concentration>
struct SampleScalars : Sampling {
  Concentration concentration;

  KOKKOS_FUNCTION void operator()(Index at) const {
    for (int index = 0; index < layout.scalars; ++index) {
      primitives(layout.first_scalar() + index, at) = concentration(centres(at), index);
    }
  }
};

inline Vec3 collapsed_reach(const Mesh& mesh) {
  Vec3 reach;
  for (int axis = mesh.curved() ? 2 : 0; axis < 3 && mesh.geometry != Geometry::spherical; ++axis) {
    reach[axis] = mesh.active(axis) ? 0 : 0.5 * mesh.spacing(axis);
  }
  return reach;
}

template <class VectorPotential>
struct AddCurl : Sampling {
  VectorPotential potential;
  /// Half the width of each straight axis that is collapsed, and 0 for the others. The field is the
  /// same all along such an axis, but its potential need not be.
  Vec3 collapsed_reach;

  /// The mean of a component along an edge through `middle`. On a curved mesh it is taken by
  /// Gauss's rule, so that the field does not depend on the gauge.
  KOKKOS_FUNCTION double mean_along(int component, Vec3 middle, double length) const {
    const double centre = potential(middle)[component];
    if (!metric.curved()) {
      return centre;
    }
    Vec3 reach;
    reach[component] = std::sqrt(0.15) * length;
    const double ends = potential(middle - reach)[component] + potential(middle + reach)[component];
    return centre + 5.0 / 18 * (ends - 2 * centre);
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const auto on_edge = [&](int component, int across, int side) {
      Vec3 point = position(at, edge(component));
      point[across] = side == 0 ? point[across] : upper_faces(at)[across];
      point[across] += (2 * side - 1) * collapsed_reach[across];
      const int parts = parts_along(component, at);
      const double length = (upper_faces(at)[component] - lower_faces(at)[component]) / parts;
      double sum = 0;
      for (int part = 0; part < parts; ++part) {
        point[component] = middle_of_part(component, at, part, parts);
        sum += mean_along(component, point, length);
      }
      return sum / parts;
    };
    for (int axis = 0; axis < 3 && layout.magnetic; ++axis) {
      primitives(state::face_field + axis, at) += curl_on_face<double>(metric, at, axis, on_edge);
    }
  }
};

}  // namespace lodestone::mhd::detail
