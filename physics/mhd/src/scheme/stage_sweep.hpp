#pragma once

#include "scheme/cell_phases.hpp"
#include "scheme/edge_phases.hpp"
#include "scheme/face_phases.hpp"

namespace lodestone::mhd::detail {

/// The ideal part of a stage in one pass through memory: it reads the state and writes the next.
/// Primitive values, face states, fluxes and electric fields stay in the tile's scratch.
///
/// In each plane of z it finds the fluxes on the lower faces of the cells. Those across z complete
/// the gas of the plane below. The lower edges follow, and complete that plane's field. The edges
/// need one more plane below the tile's cells, and one above.
template <class Real, class Method>
class StageSweep {
  using Number = simd::PackOf<Real>;
  using Scratch = SweepScratch<Real, Method>;
  using Cells = CellPhases<Real, Method>;

 public:
  LODESTONE_INLINE StageSweep(const SweepTask<Real>& task, const Method& method)
      : task_(task), method_(method) {}

  template <class Tile>
  LODESTONE_INLINE void operator()(Tile& tile) const {
    if constexpr (is_planar<Method>) {
      sweep_only_plane(tile);
    } else {
      march(tile);
    }
  }

 private:
  template <class Tile>
  LODESTONE_INLINE void sweep_only_plane(Tile& tile) const {
    sweep_column(tile, 0, tile.load_early(0, [&](const auto& site) { return cells().load(site); }));
    sweep_rows(tile, 0);
    if (method_.magnetic()) {
      const auto field =
          tile.load_early(0, [&](const auto& site) { return load_faces(site, task_.stage); });
      find_emfs(tile, 0);
      tile.sync();
      move_field(tile, 0, field);
    }
  }

  /// Each turn begins with the loads of its plane, and hides them behind the edges of the last.
  template <class Tile>
  LODESTONE_INLINE void march(Tile& tile) const {
    const int rim = active(2) ? 1 : 0;
    const int first = tile.cells().begin.z - rim;
    const int last = tile.cells().end.z - 1 + rim;
    const Range faces = task_.geometry.places_of(tile.cells(), {1, 1, 1});
    if (active(2)) {
      tile.each_at_least(tile.sites(first), [&](const auto& site) { cells().begin_column(site); });
    }
    LODESTONE_NO_UNROLL
    for (int z = first; z <= faces.end.z + rim; ++z) {
      const int field_z = z - 1 - rim;
      const auto newest = tile.load_early(std::min(z, last), [&](const auto& site) {
        return cells().load_above(site, Cells::radius);
      });
      const auto field = tile.load_early(std::max(field_z, first), [&](const auto& site) {
        return method_.magnetic() ? load_faces(site, task_.stage) : StoredFaces<Number>{};
      });
      if (method_.magnetic() && z > first && z <= last + 1) {
        find_emfs(tile, z - 1);
      }
      tile.sync();
      if (method_.magnetic() && field_z >= faces.begin.z) {
        move_field(tile, field_z, field);
      }
      if (z <= last) {
        sweep_column(tile, z, newest);
        sweep_rows(tile, z);
      }
    }
  }

  template <class Tile, class Field>
  LODESTONE_INLINE void move_field(Tile& tile, int z, const Field& field) const {
    if (!task_.arrays.edge_emfs) {
      tile.each(
          task_.geometry.places_of(tile.cells(), {1, 1, 1}).with(2, z, z + 1),
          [&](const auto& site) { edges(tile).move_field(site, field(site), tile.cells().end); });
    }
  }

  struct StoredGas {
    GasValues<Number> start;
    GasValues<Number> in;
  };

  constexpr bool active(int axis) const { return is_active<Method>(task_.geometry.lattice, axis); }
  LODESTONE_INLINE Cells cells() const { return {task_, method_}; }

  template <int Axis, class Tile>
  LODESTONE_INLINE FacePhases<Axis, Real, Method> faces_across(const Tile& tile) const {
    return {task_, method_, Axis == 0 ? 1 : tile.step(Axis), tile.wide_step(1)};
  }

  template <class Tile>
  LODESTONE_INLINE EdgePhases<Real, Method> edges(const Tile& tile) const {
    return {task_, {tile.step(0), tile.step(1), 0}, {tile.wide_step(0), tile.wide_step(1), 0}};
  }

  /// For upwind edges the tiles reach beyond the cells that the task updates.
  template <class Tile>
  LODESTONE_INLINE Range own_cells(const Tile& tile) const {
    return Method::allows_upwind_edges ? tile.cells().intersection(task_.cells) : tile.cells();
  }

  template <class Tile>
  LODESTONE_INLINE static bool owns_plane(const Tile& tile, int z) {
    return z >= tile.cells().begin.z && z < tile.cells().end.z;
  }

  template <int Axis, class Tile>
  LODESTONE_INLINE auto load_normal_field(Tile& tile, int z) const {
    return tile.load_early(z, [&](const auto& site) {
      return method_.magnetic() ? site(task_.stage.in, state::face_field + Axis) : Number{};
    });
  }

  /// Fills the wide planes, and does all that lies along z.
  template <class Tile, class Newest>
  LODESTONE_INLINE void sweep_column(Tile& tile, int z, const Newest& newest) const {
    const auto normal_field = load_normal_field<2>(tile, z);
    tile.each_beyond(task_.cells.grown({3, 3, 3}).with(2, z, z + 1), [&](const auto& site) {
      site.set_wide(cells().convert(cells().load(site), site.at()));
    });
    if (!active(2)) {
      tile.each_at_least(tile.sites(z), [&](const auto& site) {
        const auto cell = cells().convert(newest(site), site.at());
        cells().watch(site, cell, 0);
        site.set_wide(cell);
      });
      return;
    }
    tile.each_at_least(tile.sites(z), [&](const auto& site) {
      fetch_along_row(site);
      cells().reconstruct_column(site, cells().convert_above(site, newest(site), Cells::radius));
    });
    if (z >= tile.cells().begin.z) {
      solve<2>(tile, z, normal_field);
      tile.each_at_least(tile.cells().with(2, z - 1, z), [&](const auto& site) {
        faces_across<2>(tile).move_gas_below(site);
        store_gas(site, own_cells(tile));
      });
    }
  }

  template <class Tile>
  LODESTONE_INLINE void sweep_rows(Tile& tile, int z) const {
    if (!method_.magnetic() && !owns_plane(tile, z)) {
      return;
    }
    const Range plane = tile.cells().with(2, z, z + 1);
    const auto gas = tile.load_early(z, [&](const auto& site) {
      StoredGas stored{};
      each_from<0, Scratch::moved>([&](int field) {
        stored.start[field] = site(task_.stage.start, field);
        stored.in[field] = site(task_.stage.in, field);
      });
      return stored;
    });
    const auto begin_gas = [&] {
      tile.each_at_least(plane, [&](const auto& site) {
        const StoredGas stored = gas(site);
        GasValues<Number> fields{};
        each_from<0, Scratch::moved>([&](int field) {
          fields[field] = task_.stage.blend(stored.start[field], stored.in[field]);
        });
        if constexpr (Method::has_terms) {
          method_.add_pull(site, task_.stage.span(), stored.in, fields);
        }
        each_from<0, Scratch::moved>(
            [&](int field) { site.keep(Scratch::new_gas + field, fields[field]); });
      });
    };
    tile.sync();
    active(0) ? sweep_row<0>(tile, z, begin_gas) : begin_gas();
    if (active(1)) {
      sweep_row<1>(tile, z, [] {});
    }
    if (!active(2)) {
      tile.each_at_least(plane, [&](const auto& site) { store_gas(site, own_cells(tile)); });
    }
  }

  /// `meanwhile` runs between the reconstruction and the solver.
  template <int Axis, class Tile, class Meanwhile>
  LODESTONE_INLINE void sweep_row(Tile& tile, int z, const Meanwhile& meanwhile) const {
    const auto normal_field = load_normal_field<Axis>(tile, z);
    tile.each_at_least(tile.sites(z), [&](const auto& site) {
      cells().template reconstruct_row<Axis>(site, Axis == 0 ? 1 : tile.wide_step(Axis));
    });
    meanwhile();
    tile.sync();
    solve<Axis>(tile, z, normal_field);
    tile.sync();
    tile.each_at_least(tile.cells().with(2, z, z + 1),
                       [&](const auto& site) { faces_across<Axis>(tile).move_gas(site); });
  }

  template <int Axis, class Tile, class NormalField>
  LODESTONE_INLINE void solve(Tile& tile, int z, const NormalField& normal_field) const {
    const Index beside = method_.magnetic() ? stagger(edge(Axis)) : Index{};
    const Range wanted =
        Range{tile.cells().begin - beside, tile.cells().end + beside + along(Axis)}.with(2, z,
                                                                                         z + 1);
    if constexpr (Method::finds_fan_first) {
      tile.each_at_least(wanted, [&](const auto& site) {
        faces_across<Axis>(tile).keep_fan(site, normal_field(site));
      });
    }
    const auto phase = [&](const auto& site) {
      if constexpr (!(is_planar<Method> && on_gpu)) {
        prefetch<Axis>(site);
      }
      faces_across<Axis>(tile).solve(site, normal_field(site), own_cells(tile));
    };
    if constexpr (Method::allows_upwind_edges) {
      tile.each(wanted, phase);  // the weights of upwind edges go to memory
    } else {
      tile.each_at_least(wanted, phase);
    }
  }

  /// The phase that reads a new plane is too long for a CPU to see its next loads by itself.
  template <class Place>
  LODESTONE_INLINE void fetch_along_row(const Place& site) const {
    each_fetched_field([&](int field, int planes_up) {
      simd::fetch_ahead(task_.stage.in.data(field) +
                        (site.offset() + planes_up * task_.stage.in.stride(2)));
    });
  }

  /// Calls `visit(field, planes_up)`, with the highest plane of that field which a site reads.
  template <class Visit>
  LODESTONE_INLINE static void each_fetched_field(const Visit& visit) {
    each_from<0, Scratch::has_field ? 8 : Scratch::moved>([&](int field) {
      if (Method::moves_energy || field != state::energy) {
        visit(field, Cells::radius + (field == state::face_field + 2 ? 1 : 0));
      }
    });
  }

  /// While a site solves across one axis, it fetches a third of what the next plane will touch.
  template <int Axis, class Place>
  LODESTONE_INLINE void prefetch(const Place& site) const {
    const SweptStage<Real>& stage = task_.stage;
    const std::int64_t plane = stage.in.stride(2);
    each_fetched_field([&](int field, int planes_up) {
      if (field % 3 == Axis) {
        simd::prefetch(stage.in.data(field) + (site.offset() + (planes_up + 1) * plane));
        simd::prefetch(stage.start.data(field) +
                       (site.offset() + (field < gas_fields ? plane : 0)));
        if constexpr (!on_gpu) {  // which reads a line before it writes to it
          simd::prefetch(stage.out.data(field) + site.offset());
        }
      }
    });
  }

  template <class Place>
  LODESTONE_INLINE void store_gas(const Place& site, const Range& own_cells) const {
    if (const auto own = site.part_in(own_cells)) {
      each_from<0, Scratch::moved>([&](int field) {
        if (task_.stage.stores(field)) {
          own.set(task_.stage.out, field, site.own(Scratch::new_gas + field));
        }
      });
    }
  }

  template <class Tile>
  LODESTONE_INLINE void find_emfs(Tile& tile, int z) const {
    if (method_.upwind_edges() && active(0) && active(1) && active(2)) {
      return;  // every edge will take its upwind field
    }
    const Range& own = tile.cells();
    tile.each_at_least(Range{own.begin, own.end + Index{1, 1, 1}}.with(2, z, z + 1),
                       [&](const auto& site) { edges(tile).find_emfs(site, own_cells(tile)); });
  }

  const SweepTask<Real>& task_;
  const Method& method_;
};

template <class Real, class Method>
struct SweepKernel {
  static constexpr simd::TileNeeds needs = SweepScratch<Real, Method>::needs();

  SweepTask<Real> task;
  Method method;

  template <class Tile>
  LODESTONE_INLINE void operator()(Tile& tile) const {
    if constexpr (Method::is_narrow) {
      SweepTask<Real> narrowed = task;
      Method::narrow(narrowed);
      StageSweep<Real, Method>(narrowed, method)(tile);
    } else {
      StageSweep<Real, Method>(task, method)(tile);
    }
  }
};

/// Returns false, and does nothing, unless the method suits the task. It is made with `more`.
template <class Method, class Real, class... More>
bool sweep_with(const SweepTask<Real>& task, const More&... more) {
  if (!Method::suits(task)) {
    return false;
  }
  simd::sweep_tiles<Real>("lodestone::mhd::sweep", task.geometry.lattice,
                          task.cells.grown(task.uct_margin()),
                          SweepKernel<Real, Method>{task, Method(task.scheme, task.gas, more...)});
  return true;
}

}  // namespace lodestone::mhd::detail
