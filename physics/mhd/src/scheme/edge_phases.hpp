#pragma once

#include "scheme/contact_emf.hpp"
#include "scheme/induction.hpp"
#include "scheme/sweep.hpp"
#include "scheme/sweep_scratch.hpp"

namespace lodestone::mhd::detail {

/// The phases of the sweep that lead from the electric field on faces to the magnetic field. Each
/// site has the lower edges of its cell.
template <class Real, class Method>
struct EdgePhases {
  using Number = simd::PackOf<Real>;
  using Scratch = SweepScratch<Real, Method>;

  const SweepTask<Real>& task;
  Index step;       ///< in the shared planes
  Index wide_step;  ///< in the wide planes

  /// Shares the electric fields. `own_cells` are those that this tile updates.
  template <class Place>
  LODESTONE_INLINE void find_emfs(const Place& site, const Range& own_cells) const {
    Triple<Number> emfs;
    if (active(0) && active(1) && active(2)) {
      emfs = {horizontal_edge<0>(site), horizontal_edge<1>(site), vertical_edge(site)};
    } else {
      emfs = {active(1) && active(2) ? horizontal_edge<0>(site) : collapsed_edge<0>(site),
              active(0) && active(2) ? horizontal_edge<1>(site) : collapsed_edge<1>(site),
              active(0) && active(1) ? vertical_edge(site) : collapsed_edge<2>(site)};
    }
    if (task.alters_edges) {
      alter(site, own_cells, emfs);
    }
    each_axis([&](auto axis) { site.share(Scratch::edge_emf(axis, site.at().z), emfs[axis]); });
  }

  /// Once the edges of the plane above are shared too. `end` is that of the tile's cells.
  template <class Place>
  LODESTONE_INLINE void move_field(const Place& site, const StoredFaces<Number>& faces,
                                   Index end) const {
    transport_field(site, task.geometry, task.stage, faces, end, [&](int component, Index to) {
      return site.shared(Scratch::edge_emf(component, site.at().z + (active(2) ? to.z : 0)),
                         to.x * step.x + to.y * step.y);
    });
  }

 private:
  constexpr bool active(int axis) const { return is_active<Method>(task.geometry.lattice, axis); }

  /// Adds the fields of other terms, grounds the walls, and stores the result if the task keeps it.
  template <class Place>
  LODESTONE_INLINE void alter(const Place& site, const Range& own_cells,
                              Triple<Number>& emfs) const {
    const SweepArrays& arrays = task.arrays;
    if (arrays.added_emfs) {
      emfs = emfs + site.vector(arrays.added_emfs, 0);
    }
    each_axis([&](auto axis) {
      emfs[axis] = arrays.conductors.ground(task.geometry.metric, site, axis, emfs[axis]);
      if (arrays.edge_emfs) {
        if (const auto own =
                site.part_in(task.geometry.places_of(own_cells, stagger(edge(axis))))) {
          own.set(arrays.edge_emfs, axis, emfs[axis]);
        }
      }
    });
    if (task.keeps_surfaces && arrays.surface_edges) {
      const auto own = site.part_in(task.geometry.places_of(own_cells, {1, 1, 1}));
      each_axis([&](auto axis) {
        arrays.surface_edges.record(axis, own, 0,
                                    std::array{emfs[(axis + 1) % 3], emfs[(axis + 2) % 3]});
      });
    }
  }

  /// The field along `Axis`, in the cell that lies `shift` from the site in the wide planes.
  template <int Axis, class Place>
  LODESTONE_INLINE static Number in_cell(const Place& site, int shift) {
    const auto part = [&](int first, int turn) {
      return site.wide(first + (Axis + turn) % 3, shift);
    };
    return part(variable::field, 1) * part(variable::velocity, 2) -
           part(variable::field, 2) * part(variable::velocity, 1);
  }

  /// The field along `Axis`, on the face across `Normal` that lies `shift` from the site.
  template <int Axis, int Normal, class Place>
  LODESTONE_INLINE static EdgeFace<Number> on_face(const Place& site, int shift = 0) {
    return {site.shared(Axis == (Normal + 1) % 3 ? Scratch::emf_along_next(Normal)
                                                 : Scratch::emf_along_last(Normal),
                        shift),
            site.shared(Scratch::upwind(Normal), shift)};
  }

  /// The two cells at the face across `Normal`, `rows` along y from the site.
  template <int Axis, int Normal, class Place>
  LODESTONE_INLINE CellPair<Number> pair_at(const Place& site, int rows = 0) const {
    return {on_face<Axis, Normal>(site, rows * step.y),
            in_cell<Axis>(site, rows * wide_step.y - part_along(Normal, wide_step)),
            in_cell<Axis>(site, rows * wide_step.y)};
  }

  /// An edge along `Axis` in a mesh where one of the other axes is collapsed, or both.
  template <int Axis, class Place>
  LODESTONE_INLINE Number collapsed_edge(const Place& site) const {
    constexpr int next = (Axis + 1) % 3;
    constexpr int last = (Axis + 2) % 3;
    if (active(next)) {
      return on_face<Axis, next>(site).emf;
    }
    return active(last) ? on_face<Axis, last>(site).emf : in_cell<Axis>(site, 0);
  }

  template <class Place>
  LODESTONE_INLINE Number vertical_edge(const Place& site) const {
    return contact_emf(pair_at<2, 0>(site, -1), pair_at<2, 0>(site), on_face<2, 1>(site, -1),
                       on_face<2, 1>(site));
  }

  /// Along x or y. The site keeps the pair of cells in its plane for the next one.
  template <int Axis, class Place>
  LODESTONE_INLINE Number horizontal_edge(const Place& site) const {
    constexpr int across = 1 - Axis;
    constexpr int kept = Scratch::pairs_below + 4 * Axis;
    const CellPair<Number> below{
        {site.own(kept), site.own(kept + 1)}, site.own(kept + 2), site.own(kept + 3)};
    const CellPair<Number> above = pair_at<Axis, across>(site);
    site.keep(kept, above.face.emf);
    site.keep(kept + 1, above.face.upwind);
    site.keep(kept + 2, above.lower_cell);
    site.keep(kept + 3, above.upper_cell);
    return contact_emf(below, above, on_face<Axis, 2>(site, -part_along(across, step)),
                       on_face<Axis, 2>(site));
  }
};

}  // namespace lodestone::mhd::detail
