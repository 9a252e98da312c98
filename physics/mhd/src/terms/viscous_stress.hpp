#pragma once

// The viscous stress on any mesh. `velocity(component, step)` reads the cell that lies `step` from
// `at`, and only the first `Axes` axes have derivatives.

#include "scheme/geometry.hpp"
#include "scheme/sweep_arrays.hpp"

namespace lodestone::mhd::detail {

/// Row a of `change` is the derivative along axis a of the components of `v`.
LODESTONE_INLINE Triple<Triple<Pack>> twice_traceless_strain(Triple<Triple<Pack>> change,
                                                             const Triple<Pack>& v,
                                                             const Metric& metric, Index at,
                                                             Place place) {
  if (metric.curved()) {
    const Bending<Pack> bending = metric.bending<Pack>(at, place);
    const auto turn = [&](int axis, int other) {
      change[axis][axis] += v[other] * bending(axis, other);
      change[axis][other] -= v[axis] * bending(axis, other);
    };
    turn(1, 0);
    if (metric.geometry() == Geometry::spherical) {
      turn(2, 0);
      turn(2, 1);
    }
  }
  const Pack swelling = 2.0 / 3 * (change.x.x + change.y.y + change.z.z);
  Triple<Triple<Pack>> strain;
  each_axis([&](auto axis) {
    each_axis([&](auto other) { strain[axis][other] = change[axis][other] + change[other][axis]; });
    strain[axis][axis] -= swelling;
  });
  return strain;
}

/// The lanes whose lower face across `axis` lies on none of the walls.
template <class Place>
LODESTONE_INLINE simd::Mask off_walls(const ChosenWalls& walls, const Metric& metric,
                                      const Place& site, int axis) {
  const Range between = walls.between(metric, site.at());
  return site.within(ChosenWalls::everywhere().with(axis, between.begin[axis], between.end[axis]));
}

/// Through the lower face of `at` across `Axis`. `viscosity` is the kinematic one times the
/// density, on that face. A face that is not `open` lies on a wall that takes no shear stress.
template <int Axis, int Axes, class Velocity>
LODESTONE_INLINE GasValues<Pack> viscous_fluxes(const MeshGeometry& geometry, Index at,
                                                Pack viscosity, simd::Mask open,
                                                const Velocity& velocity) {
  Triple<Pack> v;
  Triple<Triple<Pack>> change;
  each_axis([&](auto component) {
    const auto twice_mean = [&](Index step) {
      return velocity(component, step) + velocity(component, step - along(Axis));
    };
    v[component] = 0.5 * twice_mean({});
    each_from<0, Axes>([&](int axis) {
      const Pack per_length = geometry.per_length<Pack>(axis, at, face(Axis));
      change[axis][component] =
          axis == Axis
              ? per_length * (velocity(component, Index{}) - velocity(component, along(Axis, -1)))
              : 0.25 * per_length * (twice_mean(along(axis)) - twice_mean(along(axis, -1)));
    });
  });
  Triple<Pack> flux =
      -viscosity * twice_traceless_strain(change, v, geometry.metric, at, face(Axis))[Axis];
  flux[(Axis + 1) % 3] = open ? flux[(Axis + 1) % 3] : Pack{};
  flux[(Axis + 2) % 3] = open ? flux[(Axis + 2) % 3] : Pack{};
  return {Pack{}, flux.x, flux.y, flux.z, open ? dot(flux, v) : Pack{}};
}

/// In the cell `at`, where the density times the kinematic viscosity is `viscosity`.
template <int Axes, class Velocity>
LODESTONE_INLINE HoopStress<Pack> viscous_hoop_stress(const MeshGeometry& geometry, Index at,
                                                      Pack viscosity, const Velocity& velocity) {
  Triple<Triple<Pack>> change;
  each_from<0, Axes>([&](int axis) {
    change[axis][axis] = 0.5 * geometry.per_length<Pack>(axis, at) *
                         (velocity(axis, along(axis)) - velocity(axis, along(axis, -1)));
  });
  const Triple<Pack> v{velocity(0, Index{}), velocity(1, Index{}), velocity(2, Index{})};
  const Triple<Triple<Pack>> strain =
      twice_traceless_strain(change, v, geometry.metric, at, Place::cell);
  return {-viscosity * strain.y.y, -viscosity * strain.z.z};
}

}  // namespace lodestone::mhd::detail
