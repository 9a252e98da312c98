#pragma once

#include "lodestone/flux_correction.hpp"
#include "scheme/stage.hpp"

namespace lodestone::mhd::detail {

/// Fluxes on the block's two end faces across x, for boundaries that must correct them.
struct EndFluxes {
  Fields values;  ///< with the end, 0 or 1, in place of x. No fields if no boundary asks.
  Range cells;    ///< of the block

  LODESTONE_INLINE explicit operator bool() const { return values.count() > 0; }

  /// Keeps the fluxes of those lanes whose face, which lies `side` cells above the site's own lower
  /// one, is an end.
  template <class Place, class Real, std::size_t Count>
  LODESTONE_INLINE void record(const Place& site, int side,
                               const std::array<Real, Count>& fluxes) const {
    LODESTONE_NO_UNROLL
    for (int end = 0; end < 2; ++end) {
      const int x = end * cells.end.x - side;
      if (const auto part = site.part_in(cells.with(0, x, x + 1))) {
        const std::int64_t first_lane = values.offset(site.at()) + (end - x);
        LODESTONE_UNROLL
        for (int field = 0; field < static_cast<int>(Count); ++field) {
          part.store(values.data(field) + first_lane, fluxes[field]);
        }
      }
    }
  }
};

/// Some of the walls of a mesh, such as the perfect conductors.
struct ChosenWalls {
  Triple<bool> lower{};
  Triple<bool> upper{};
  bool any = false;

  void add(int axis, int side) {
    (side == 0 ? lower : upper)[axis] = true;
    any = true;
  }

  static constexpr Range everywhere() { return {{-far, -far, -far}, {far, far, far}}; }

  /// The faces and edges that lie on none of them, in the block of `at`.
  LODESTONE_INLINE Range between(const Metric& metric, Index at) const {
    Range places = everywhere();
    if (!any) {
      return places;
    }
    const Range& mesh = metric.placement(at).between_walls;
    each_axis([&](auto axis) {
      places.begin[axis] = lower[axis] ? mesh.begin[axis] + 1 : -far;
      places.end[axis] = upper[axis] ? mesh.end[axis] : +far;
    });
    return places;
  }

  /// `emf`, or 0 where the site's edge along `axis` lies in one of them.
  template <class Place, class Real>
  LODESTONE_INLINE Real ground(const Metric& metric, const Place& site, int axis, Real emf) const {
    return any ? (site.within(between(metric, site.at()).with(axis, -far, far)) ? emf : Real{})
               : emf;
  }

 private:
  static constexpr int far = 1 << 29;
};

/// What passes between the sweep and the terms and boundaries. A run has only the arrays that one
/// of them asks for, and plain ideal flow has none.
struct SweepArrays {
  /// The pressure below and above each face, in place of the sweep's own reconstruction.
  Triple<Values> face_pressures;
  /// An electric field on the edges, which the sweep adds to the ideal one.
  Values added_emfs;
  /// Where the sweep leaves the electric field, if it must be changed before it moves the magnetic
  /// field. The sweep then leaves that to its caller.
  Values edge_emfs;
  Triple<Values> mass_fluxes;
  EndFluxes end_fluxes;
  ChosenWalls conductors;
  /// Where a refined mesh keeps the fluxes and electric fields on the surfaces of its blocks.
  Surfaces surface_fluxes{};
  Surfaces surface_edges{};
};

}  // namespace lodestone::mhd::detail
