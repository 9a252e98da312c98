#pragma once

#include "scheme/flattening.hpp"
#include "scheme/sweep.hpp"
#include "scheme/sweep_scratch.hpp"

namespace lodestone::mhd::detail {

/// The phases of the sweep that lead from the state to the gas on either side of each face. A site
/// keeps the lower face of its cell, and shares the gas below the next site's lower face.
template <class Real, class Method>
struct CellPhases {
  using Number = simd::PackOf<Real>;
  using Scratch = SweepScratch<Real, Method>;
  using Face = Variables<Number>;
  /// A cell in the order of the wide planes.
  using Primitives = std::array<Number, variable::count + 1>;
  static constexpr int radius = Method::largest_radius;

  /// All that memory has of a cell.
  struct Loaded {
    StoredCell<Number> stored;
    Number table_pressure;
    Number table_gamma;
  };

  const SweepTask<Real>& task;
  const Method& method;

  template <class Place>
  LODESTONE_INLINE Loaded load(const Place& site, std::int64_t shift = 0) const {
    const auto from_table = [&](int field) {
      return method.tabulated() ? site(task.gas.table, field, shift) : Number{};
    };
    return {load_cell<Number>(task.stage.in, site.offset() + shift, Layout{method.magnetic()}),
            from_table(Thermodynamics::pressure_field), from_table(Thermodynamics::gamma_field)};
  }

  /// Sites far in the ghosts, which only upwind edges need, have no use for their faces across z,
  /// and must not read past the ghosts for them.
  template <class Place>
  LODESTONE_INLINE int within_ghosts(const Place& site, int cells_above) const {
    const int z = site.at().z;
    return Method::allows_upwind_edges
               ? std::min(std::max(z + cells_above, task.cells.begin.z - 3), task.cells.end.z + 2) -
                     z
               : cells_above;
  }

  /// The cell that lies `cells` above the site.
  template <class Place>
  LODESTONE_INLINE Loaded load_above(const Place& site, int cells) const {
    return load(site, within_ghosts(site, cells) * task.geometry.lattice.step(2));
  }
  template <class Place>
  LODESTONE_INLINE Primitives convert_above(const Place& site, const Loaded& cell,
                                            int cells) const {
    return convert(cell, site.at() + along(2, within_ghosts(site, cells)));
  }

  /// Velocities are those that the cell's ring sees.
  LODESTONE_INLINE Primitives convert(const Loaded& cell, Index at) const {
    const Flow<Number> flow = flow_of(cell.stored, method.magnetic());
    const Triple<Number>& b = flow.field;
    Triple<Number> v = flow.velocity;
    Number pressure = Method::moves_energy
                          ? task.gas.formula_pressure(flow)
                          : simd::splat<Number>(task.gas.layout.isothermal) * flow.density;
    if (task.adjusts_cells) {
      v = task.geometry.orbit.relative(v, at);
      if (const double* temperatures = task.gas.layout.temperatures) {
        const double* own = temperatures + task.geometry.lattice.offset(at);
        if constexpr (!is_planar<Method>) {
          simd::prefetch(own + task.geometry.lattice.step(2));
        }
        pressure = simd::load<Number>(own) * flow.density;
      }
    }
    if constexpr (Method::has_terms) {
      const auto [first, second] = method.cell_values(flow, task.geometry.lattice.offset(at));
      return {flow.density, pressure, v.x, v.y, v.z, first, second};
    }
    if (!method.tabulated()) {
      return {flow.density, pressure, v.x, v.y, v.z, b.x, b.y, b.z};
    }
    const Number ratio = flow.internal_energy * simd::reciprocal(cell.table_pressure);
    return {flow.density, cell.table_pressure, v.x, v.y, v.z, b.x, b.y, b.z,
            ratio,        cell.table_gamma};
  }

  /// Fills the column's memory as if the sweep had just left the plane below the site.
  template <class Place>
  LODESTONE_INLINE void begin_column(const Place& site) const {
    const auto cell_at = [&](int cells) {
      return convert_above(site, load_above(site, cells), cells);
    };
    site.set_wide(cell_at(-1));
    each_from<0, radius>([&](int cells) {
      const Primitives cell = cell_at(cells);
      watch(site, cell, cells);
      each_from<0, Scratch::cell_planes>(
          [&](int plane) { site.keep(cell_above(plane, cells), cell[plane]); });
    });
    if constexpr (radius > 1) {
      const Primitives cell = cell_at(-2);
      each_variable(method, [&](int n) {
        site.keep(Scratch::cell_below + n, cell[Scratch::cell_plane(n, 2)]);
      });
    }
  }

  /// Sets the alarm if a cell of the task, `cells` above the site, is not physical.
  template <class Place>
  LODESTONE_INLINE void watch(const Place& site, const Primitives& cell, int cells) const {
    const auto unphysical = !((cell[variable::density] > 0) & (cell[variable::pressure] > 0));
    if (simd::any(unphysical)) {
      if (simd::any(unphysical & site.within(task.cells.shifted(along(2, -cells))))) {
        Kokkos::atomic_exchange(task.alarm, 1);
      }
    }
  }

  /// Reconstructs along z, where `newest` is the highest cell of the stencil, and moves the site's
  /// own cell into the wide planes. They hold the cell below until then.
  template <class Place>
  LODESTONE_INLINE void reconstruct_column(const Place& site, const Primitives& newest) const {
    watch(site, newest, radius);
    const FaceValues<Face> faces = faces_of<2>(site, [&](int n, int cells) {
      const int plane = Scratch::cell_plane(n, 2);
      if (cells >= 0) {
        return cells == radius ? newest[plane] : site.own(cell_above(plane, cells));
      }
      return cells == -1 ? site.wide(plane) : site.own(Scratch::cell_below + n);
    });
    keep_lower_face(site, faces.lower);
    each_variable(method, [&](int n) {
      site.share(Scratch::upper_faces + n, site.own(Scratch::face_below + n));
      site.keep(Scratch::face_below + n, faces.upper[n]);
      if constexpr (radius > 1) {
        site.keep(Scratch::cell_below + n, site.wide(Scratch::cell_plane(n, 2)));
      }
    });
    Primitives own;
    each_from<0, Scratch::cell_planes>([&](int plane) {
      own[plane] = site.own(cell_above(plane, 0));
      if constexpr (radius > 1) {
        site.keep(cell_above(plane, 0), site.own(cell_above(plane, 1)));
      }
      site.keep(cell_above(plane, radius - 1), newest[plane]);
    });
    site.set_wide(own);
  }

  /// Along x or y. `wide_step` leads to the next cell.
  template <int Axis, class Place>
  LODESTONE_INLINE void reconstruct_row(const Place& site, int wide_step) const {
    const FaceValues<Face> faces = faces_of<Axis>(site, [&](int n, int cells) {
      return site.wide(Scratch::cell_plane(n, Axis), cells * wide_step);
    });
    keep_lower_face(site, faces.lower);
    each_variable(method, [&](int n) { site.share(Scratch::upper_faces + n, faces.upper[n]); });
  }

 private:
  static constexpr int cell_above(int plane, int cells) {
    return Scratch::cells_above + cells * Scratch::cell_planes + plane;
  }

  /// `row(n, cells)` is variable n of the cell that lies that many cells along `Axis`.
  template <int Axis, class Place, class Row>
  LODESTONE_INLINE FaceValues<Face> faces_of(const Place& site, const Row& row) const {
    FaceValues<Face> faces = reconstruct_cell<Number>(method, row);
    if (task.adjusts_faces) {
      if (const Values given = task.arrays.face_pressures[Axis]) {
        if constexpr (!is_planar<Method>) {
          simd::prefetch(given[0] +
                         (site.offset() + (Axis == 2 ? 2 : 1) * task.stage.in.stride(2)));
          simd::prefetch(given[1] + (site.offset() + task.stage.in.stride(2)));
        }
        faces.lower[variable::pressure] = site(given, 1);
        faces.upper[variable::pressure] = site(given, 0, task.stage.in.stride(Axis));
      }
      if (task.stage.dense_shocks) {
        flatten(faces, row);
      }
    }
    return faces;
  }

  template <class Row>
  LODESTONE_INLINE void flatten(FaceValues<Face>& faces, const Row& row) const {
    using variable::density;
    Face own{};
    each_variable(method, [&](int n) { own[n] = row(n, 0); });
    const Number share =
        flattening(contrast_of(row(density, -1), own[density], row(density, 1)),
                   row(variable::velocity, -1) - row(variable::velocity, 1),
                   side_of(method, task.gas, own).stiffness * simd::reciprocal(own[density]));
    each_variable(method, [&](int n) {
      faces.lower[n] += share * (own[n] - faces.lower[n]);
      faces.upper[n] += share * (own[n] - faces.upper[n]);
    });
  }

  template <class Place>
  LODESTONE_INLINE static void keep_lower_face(const Place& site, const Face& face) {
    each_from<0, Scratch::variables>([&](int n) { site.keep(Scratch::lower_face + n, face[n]); });
  }
};

}  // namespace lodestone::mhd::detail
