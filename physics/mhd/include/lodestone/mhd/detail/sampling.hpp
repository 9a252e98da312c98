#pragma once

#include "lodestone/mhd/detail/axis_table.hpp"
#include "lodestone/mhd/detail/layout.hpp"

namespace lodestone::mhd::detail {

/// Primitive values are stored like the state: velocity for momentum, pressure for energy, and
/// concentrations for the densities of scalars.
KOKKOS_INLINE_FUNCTION void store_gas(const Fields& primitives, const Layout& layout, Index at,
                                      const Primitive& gas) {
  primitives(state::density, at) = gas.density;
  if (layout.has_energy()) {
    primitives(state::energy, at) = gas.pressure;
  }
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
  Range cells;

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

  /// The middle of one part of the face across `axis`.
  KOKKOS_FUNCTION Vec3 point_on_face(int axis, Index at, Index part, Index parts) const {
    Vec3 point = position(at, face(axis));
    for (int other = 0; other < 3; ++other) {
      point[other] =
          other == axis ? point[other] : middle_of_part(other, at, part[other], parts[other]);
    }
    return point;
  }

  /// The parts of that face. A deep tree has thousands, so an axis is left whole if the normal
  /// field is the same at a few places along it, both ends among them.
  KOKKOS_FUNCTION Index parts_of_face(int axis, Index at) const {
    constexpr int few = 8;
    if (metric.placement(at).inverse_spacing[axis] == 0) {
      return {1, 1, 1};  // the faces across a collapsed axis have no part in the divergence
    }
    Index parts{parts_along(0, at), parts_along(1, at), parts_along(2, at)};
    parts[axis] = 1;
    const Index probes{std::min(parts.x, few), std::min(parts.y, few), std::min(parts.z, few)};
    Index needed = probes == parts ? parts : Index{1, 1, 1};
    const auto field = [&](Index probe) {
      for (int other = 0; other < 3; ++other) {
        probe[other] = probe[other] * (parts[other] - 1) / std::max(probes[other] - 1, 1);
      }
      return gas(point_on_face(axis, at, probe, parts)).field[axis];
    };
    for (int n = 0; n < probes.x * probes.y * probes.z && needed != parts; ++n) {
      const Index probe = unflatten(n, probes);
      for (int other = 0; other < 3; ++other) {
        if (probe[other] > 0 && field(probe) != field(probe - along(other))) {
          needed[other] = parts[other];
        }
      }
    }
    return needed;
  }

  /// The mean normal field on the face. An even field keeps its bits.
  KOKKOS_FUNCTION double face_mean(int axis, Index at) const {
    // Ghosts need no means, since no divergence is taken of them.
    if (metric.placement(at).level == finest_level ||
        !Range{cells.begin, cells.end + along(axis)}.contains(at)) {
      return gas(position(at, face(axis))).field[axis];
    }
    const Index parts = parts_of_face(axis, at);
    double first = 0;
    double sum = 0;
    double area = 0;
    for (int n = 0; n < parts.x * parts.y * parts.z; ++n) {
      const Vec3 point = point_on_face(axis, at, unflatten(n, parts), parts);
      const double field = gas(point).field[axis];
      first = n == 0 ? field : first;
      sum += area_share(axis, point) * (field - first);
      area += area_share(axis, point);
    }
    return sum != 0 && area != 0 ? first + sum / area : first;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    store_gas(primitives, layout, at, gas(centres(at)));
    for (int axis = 0; axis < 3 && layout.magnetic; ++axis) {
      primitives(layout.face_field() + axis, at) = face_mean(axis, at);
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
      primitives(layout.face_field() + axis, at) += curl_on_face<double>(metric, at, axis, on_edge);
    }
  }
};

}  // namespace lodestone::mhd::detail
