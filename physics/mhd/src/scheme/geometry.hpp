#pragma once

#include "lodestone/mhd/detail/sampling.hpp"
#include "scheme/lever_arm.hpp"
#include "scheme/orbital_speed.hpp"

namespace lodestone::mhd::detail {

/// The normal stress along y and along z in a cell. On a curved mesh it pushes the gas outwards.
template <class Real>
struct HoopStress {
  Real y;
  Real z;
};

/// The differences that turn fluxes and electric fields into rates of change. A uniform Cartesian
/// mesh reads no tables. `Real` is a Pack of either precision that starts at `at`.
struct MeshGeometry {
  simd::Lattice lattice;
  Metric metric;
  LeverArm lever_arm;
  Vec3 inverse_spacing;  ///< of the root level
  bool uniform;          ///< whether all cells are the same
  bool even_blocks;      ///< whether those of each block are, as on a refined Cartesian mesh
  OrbitalSpeed orbit{};

  /// Turns a difference along `axis` into a derivative at `place`; 0 on a collapsed axis.
  template <class Real>
  LODESTONE_INLINE Real per_length(int axis, Index at, Place place = Place::cell) const {
    return uniform ? simd::splat<Real>(part_along(axis, inverse_spacing))
                   : metric.per_length<Real>(axis, at, place);
  }

  /// The areas of a cell's two faces across `axis`, divided by its volume.
  template <class Real>
  LODESTONE_INLINE FaceValues<Real> areas_per_volume(int axis, Index at) const {
    if (even_blocks) {
      const Real both = uniform ? simd::splat<Real>(part_along(axis, inverse_spacing))
                                : per_width<Real>(axis, at);
      return {both, both};
    }
    const Real per_volume = simd::reciprocal(metric.volume<Real>(at));
    return {per_volume * metric.area<Real>(axis, at),
            per_volume * metric.area<Real>(axis, at + along(axis))};
  }

  /// What a cell loses per volume through its faces across `axis`, given the flux on each.
  template <class Real>
  LODESTONE_INLINE Real outflow(int axis, Index at, Real lower, Real upper) const {
    return uniform ? per_length<Real>(axis, at) * (upper - lower)
                   : outflow_through(areas_per_volume<Real>(axis, at), lower, upper);
  }

  /// The same for the whole gas. `hoop_stress()` is called only on a curved mesh.
  template <class Real, class Hoop>
  LODESTONE_INLINE GasValues<Real> outflow(int axis, Index at, const GasValues<Real>& lower,
                                           const GasValues<Real>& upper,
                                           const Hoop& hoop_stress) const {
    GasValues<Real> loss;
    if (uniform) {
      LODESTONE_UNROLL
      for (int field = 0; field < gas_fields; ++field) {
        loss[field] = outflow(axis, at, lower[field], upper[field]);
      }
      return loss;
    }
    const FaceValues<Real> areas = areas_per_volume<Real>(axis, at);
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      loss[field] = outflow_through(areas, lower[field], upper[field]);
    }
    if (metric.curved() && axis < 2) {
      bend_momentum(axis, at, areas, {lower, upper}, hoop_stress(), loss);
    }
    return loss;
  }

  /// The curl on the cell's lower faces. `on_edge(component, step)` is the field on the edge that
  /// lies `step` from the cell's own.
  template <class Real, class OnEdge>
  LODESTONE_INLINE Triple<Real> curl(Index at, const OnEdge& on_edge) const {
    const auto plain_curl = [&](const Triple<Real>& per_widths) {
      const auto derivative = [&](int component, int across) {
        return per_widths[across] *
               (on_edge(component, along(across)) - on_edge(component, Index{}));
      };
      return Triple<Real>{derivative(2, 1) - derivative(1, 2), derivative(0, 2) - derivative(2, 0),
                          derivative(1, 0) - derivative(0, 1)};
    };
    if (uniform) {
      return plain_curl(
          {per_length<Real>(0, at), per_length<Real>(1, at), per_length<Real>(2, at)});
    }
    if (even_blocks) {
      return plain_curl({per_width<Real>(0, at), per_width<Real>(1, at), per_width<Real>(2, at)});
    }
    Triple<Real> result;
    each_axis([&](auto axis) {
      result[axis] = curl_on_face<Real>(metric, at, axis, [&](int component, int across, int side) {
        return on_edge(component, along(across, side));
      });
    });
    return result;
  }

  /// The faces or edges that belong to `cells`: their lower ones, and the last ones of the block.
  /// `between` is the `stagger` of that place.
  constexpr Range places_of(const Range& cells, Index between) const {
    const Index end = lattice.places().end;
    const auto more = [&](int axis, int own_end, int block_end) {
      return lattice.active(axis) && own_end == block_end ? part_along(axis, between) : 0;
    };
    return {cells.begin, cells.end + Index{more(0, cells.end.x, end.x), more(1, cells.end.y, end.y),
                                           more(2, cells.end.z, end.z)}};
  }

 private:
  template <class Real>
  LODESTONE_INLINE Real per_width(int axis, Index at) const {
    return simd::splat<Real>(metric.placement(at).inverse_spacing[axis]);
  }

  /// An even flux through equal faces gives exactly 0.
  template <class Real>
  LODESTONE_INLINE static Real outflow_through(FaceValues<Real> areas, Real lower, Real upper) {
    return simd::mul_add(areas.upper, upper - lower, (areas.upper - areas.lower) * lower);
  }

  /// Momentum along an angle flows as its product with the scale of that angle, which conserves
  /// angular momentum. What remains of the curvature is the hoop stress, weighed so that an even
  /// pressure cancels.
  template <class Real>
  LODESTONE_INLINE void bend_momentum(int axis, Index at, FaceValues<Real> areas,
                                      const FaceValues<GasValues<Real>>& fluxes,
                                      HoopStress<Real> hoop, GasValues<Real>& loss) const {
    const auto turning_outflow = [&](int component) {
      const auto torque = [&](int side, Real area, const GasValues<Real>& flux) {
        return area * metric.scale<Real>(component, at + along(axis, side), face(axis)) *
               flux[state::momentum + component];
      };
      return simd::reciprocal(lever_arm.of<Real>(metric, component, at)) *
             (torque(1, areas.upper, fluxes.upper) - torque(0, areas.lower, fluxes.lower));
    };
    const bool spherical = metric.geometry() == Geometry::spherical;
    const Real widening = areas.upper - areas.lower;
    if (axis == 0) {
      loss[state::momentum] -= widening * (spherical ? 0.5F * (hoop.y + hoop.z) : hoop.y);
      loss[state::momentum + 1] = turning_outflow(1);
    } else {
      loss[state::momentum + 1] -= widening * hoop.z;
    }
    if (spherical) {
      loss[state::momentum + 2] = turning_outflow(2);
    }
  }
};

}  // namespace lodestone::mhd::detail
