#pragma once

// Constrained transport: from the electric field on edges to the magnetic field on faces.
// In all of these, `on_edge(component, step)` is the field on the edge that lies `step` from the
// site's own, where each part of `step` is 0 or 1.

#include "cell.hpp"
#include "scheme/geometry.hpp"

namespace lodestone::mhd::detail {

/// A function that reads a field of `values` at a step from the site, such as an `on_edge`.
template <class Place>
LODESTONE_INLINE auto values_round(const Place& site, Values values, const simd::Lattice& lattice) {
  return [&site, values, &lattice](int field, Index step) {
    return site(values, field,
                step.x * lattice.step(0) + step.y * lattice.step(1) + step.z * lattice.step(2));
  };
}

/// The Poynting flux across `axis`, of an electric field along the next axis and the last. The
/// magnetic field is the mean of the two cells at the face that lies `shift` from the site. The gas
/// must have an energy.
template <class Place, class State, class Real>
LODESTONE_INLINE Real poynting_flux(const Place& site, const State& u, int axis, std::int64_t shift,
                                    Real along_next, Real along_last) {
  const auto field = [&](int component) {
    const auto twice_centre = [&](std::int64_t cell) {
      return site(u, state::face_field + component, cell) +
             site(u, state::face_field + component, cell + u.stride(component));
    };
    return 0.25F * (twice_centre(shift) + twice_centre(shift - u.stride(axis)));
  };
  return along_next * field((axis + 2) % 3) - along_last * field((axis + 1) % 3);
}

/// That of the edges round the cell's face on `side`.
template <class Place, class State, class OnEdge>
LODESTONE_INLINE auto edge_poynting_flux(const Place& site, const State& u, int axis, int side,
                                         const OnEdge& on_edge) {
  const auto mean = [&](int component, int across) {
    return 0.5F * (on_edge(component, along(axis, side)) +
                   on_edge(component, along(axis, side) + along(across)));
  };
  const int next = (axis + 1) % 3;
  const int last = (axis + 2) % 3;
  return poynting_flux(site, u, axis, side * u.stride(axis), mean(next, last), mean(last, next));
}

/// The fields on a site's lower faces, as they are stored.
template <class Real>
struct StoredFaces {
  Triple<Real> start;
  Triple<Real> in;
};

template <class Real, class State>
LODESTONE_INLINE StoredFaces<simd::PackOf<Real>> load_faces(const simd::BasicSite<Real>& site,
                                                            const Stage<Real, State>& stage) {
  return {site.vector(stage.start, stage.face_field()), site.vector(stage.in, stage.face_field())};
}

/// Sets the site's faces in `stage.out`. A site at `end`, past the last cells, sets only the face
/// that bounds them. In a strong field it also moves the energy by the edges' Poynting flux, which
/// the sweep has left out.
template <class Real, class State, class OnEdge>
LODESTONE_INLINE void transport_field(const simd::BasicSite<Real>& site,
                                      const MeshGeometry& geometry, const Stage<Real, State>& stage,
                                      const StoredFaces<simd::PackOf<Real>>& faces, Index end,
                                      const OnEdge& on_edge) {
  using Number = simd::PackOf<Real>;
  const Triple<Number> curl = geometry.curl<Number>(site.at(), on_edge);
  each_axis([&](auto axis) {
    const Number field =
        stage.after_loss(stage.blend(faces.start[axis], faces.in[axis]), curl[axis]);
    if (const auto own = site.part_below(end + along(axis))) {
      own.set(stage.out, stage.face_field() + axis, field);
      if (axis == 0 && !geometry.lattice.active(0)) {  // which still stores its upper face
        own.set(stage.out, stage.face_field(), field, 1);
      }
    }
  });
  if (const auto own = site.part_below(end); stage.strong_field && own) {
    Number loss{};
    each_axis([&](auto axis) {
      if (geometry.lattice.active(axis)) {
        loss +=
            geometry.outflow(axis, site.at(), edge_poynting_flux(site, stage.in, axis, 0, on_edge),
                             edge_poynting_flux(site, stage.in, axis, 1, on_edge));
      }
    });
    own.set(stage.out, state::energy, stage.after_loss(site(stage.out, state::energy), loss));
  }
}

/// The same for the whole block, from edges in memory.
template <class Real>
void transport_field(const MeshGeometry& geometry, const Stage<Real>& stage, Values edges) {
  const Range cells = geometry.lattice.places();
  simd::for_each_site<Real>(
      "lodestone::mhd::transport_field", geometry.lattice, geometry.places_of(cells, {1, 1, 1}),
      KOKKOS_LAMBDA(const simd::BasicSite<Real>& site) {
        transport_field(site, geometry, stage, load_faces(site, stage), cells.end,
                        values_round(site, edges, geometry.lattice));
      });
}

}  // namespace lodestone::mhd::detail
