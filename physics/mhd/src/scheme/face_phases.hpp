#pragma once

#include "scheme/cell_phases.hpp"
#include "scheme/contact_emf.hpp"
#include "scheme/induction.hpp"
#include "scheme/uct_hlld.hpp"

namespace lodestone::mhd::detail {

/// The phases of the sweep that find the fluxes across `Axis`, and move the gas by them. Each site
/// has the lower face of its cell.
template <int Axis, class Real, class Method>
struct FacePhases {
  using Number = simd::PackOf<Real>;
  using Scratch = SweepScratch<Real, Method>;
  static constexpr int next = (Axis + 1) % 3;
  static constexpr int last = (Axis + 2) % 3;

  const SweepTask<Real>& task;
  const Method& method;
  int step;      ///< in the shared planes
  int wide_row;  ///< the step along y in the wide planes

  template <class Place>
  LODESTONE_INLINE void keep_fan(const Place& site, Number normal_field) const {
    const auto [left, right] = sides(site);
    const Fan<Number> fan = fan_of(left, right, normal_field);
    site.keep(Scratch::fan, fan.slowest);
    site.keep(Scratch::fan + 1, fan.fastest);
  }

  /// Shares the fluxes and the electric fields. `own_cells` are those that this tile updates.
  template <class Place>
  LODESTONE_INLINE void solve(const Place& site, Number normal_field,
                              const Range& own_cells) const {
    const auto [left, right] = sides(site);
    const Number density_sum = left.density + right.density;
    Flux<Number> flux;
    if constexpr (Method::finds_fan_first) {
      flux = hlld(left, right, normal_field, {site.own(Scratch::fan), site.own(Scratch::fan + 1)});
    } else {
      flux = method.flux(left, right, normal_field);
    }
    if (method.upwind_edges()) {
      store_weights(site, hlld_weights(left, right, normal_field));
    }
    if constexpr (Method::is_general) {
      if (task.stage.falls_back()) {
        flux = fall_back(site, normal_field, flux);
      }
    }
    if constexpr (!Method::has_terms) {
      share_fluxes<0>(site, in_mesh_axes(flux));
    }
    if (method.magnetic()) {
      const Number courant =
          simd::splat<Number>(task.stage.dt * task.geometry.inverse_spacing[Axis]);
      site.share(Scratch::emf_along_next(Axis), flux.field.second);
      site.share(Scratch::emf_along_last(Axis), -flux.field.first);
      site.share(Scratch::upwind(Axis), upwind_share(courant, flux.mass, density_sum));
    }
    if (Method::has_terms || task.has_extras) {
      add_extras(site, flux, density_sum, own_cells);
    }
  }

  /// Across x or y, once the next site has shared the cell's upper face.
  template <class Place>
  LODESTONE_INLINE void move_gas(const Place& site) const {
    const GasValues<Number> lower = shared_fluxes(site);
    const GasValues<Number> upper = shared_fluxes(site, step);
    GasValues<Number> loss =
        task.geometry.outflow(Axis, site.at(), lower, upper, [&] { return hoop_stress(site); });
    if constexpr (Method::has_terms) {
      method.template add_weight<Axis>(site, task.geometry,
                                       {lower[state::density], upper[state::density]}, loss);
    }
    each_from<0, Scratch::moved>([&](int field) {
      const int kept = Scratch::new_gas + field;
      site.keep(kept, task.stage.after_loss(site.own(kept), loss[field]));
    });
  }

  /// Across z, for the cell below the face that has just been solved.
  template <class Place>
  LODESTONE_INLINE void move_gas_below(const Place& site) const {
    const GasValues<Number> upper = shared_fluxes(site);
    GasValues<Number> lower{};
    each_from<0, Scratch::moved>(
        [&](int field) { lower[field] = site.own(Scratch::flux_below + field); });
    const GasValues<Number> loss = task.geometry.outflow(
        Axis, site.at(), lower, upper, [] { return HoopStress<Number>{Number{}, Number{}}; });
    each_from<0, Scratch::moved>([&](int field) {
      const int kept = Scratch::new_gas + field;
      site.keep(kept, task.stage.after_loss(site.own(kept), loss[field]));
      site.keep(Scratch::flux_below + field, upper[field]);
    });
  }

 private:
  template <class Place>
  LODESTONE_INLINE FaceValues<Side<Number>> sides(const Place& site) const {
    Variables<Number> below{};
    Variables<Number> above{};
    each_variable(method, [&](int n) {
      below[n] = site.shared(Scratch::upper_faces + n, -step);
      above[n] = site.own(Scratch::lower_face + n);
    });
    return {side_of(method, task.gas, below), side_of(method, task.gas, above)};
  }

  LODESTONE_INLINE static GasValues<Number> in_mesh_axes(const Flux<Number>& flux) {
    GasValues<Number> fluxes;
    fluxes[state::density] = flux.mass;
    fluxes[state::momentum + Axis] = flux.normal_momentum;
    fluxes[state::momentum + next] = flux.momentum.first;
    fluxes[state::momentum + last] = flux.momentum.second;
    fluxes[state::energy] = flux.energy;
    return fluxes;
  }

  template <int First, class Place>
  LODESTONE_INLINE static void share_fluxes(const Place& site, const GasValues<Number>& fluxes) {
    each_from<First, Scratch::moved>(
        [&](int field) { site.share(Scratch::fluxes + field, fluxes[field]); });
  }

  template <class Place>
  LODESTONE_INLINE static GasValues<Number> shared_fluxes(const Place& site, int shift = 0) {
    GasValues<Number> fluxes{};
    each_from<0, Scratch::moved>(
        [&](int field) { fluxes[field] = site.shared(Scratch::fluxes + field, shift); });
    return fluxes;
  }

  template <class Place>
  LODESTONE_INLINE HoopStress<Number> hoop_stress(const Place& site) const {
    const auto vector = [&](int first) {
      return Triple<Number>{site.wide(first), site.wide(first + 1), site.wide(first + 2)};
    };
    const Number density = site.wide(variable::density);
    const Triple<Number> v = task.geometry.orbit.relative(vector(variable::velocity), site.at(), 1);
    const Triple<Number> b = method.magnetic() ? vector(variable::field) : Triple<Number>{};
    const Number pressure = site.wide(variable::pressure) + 0.5F * square_norm(b);
    HoopStress<Number> stress{pressure + (density * v.y * v.y - b.y * b.y),
                              pressure + (density * v.z * v.z - b.z * b.z)};
    if constexpr (Method::has_terms) {
      method.add_hoop_stress(site, task.geometry, wide_row, stress);
    }
    return stress;
  }

  /// All that plain ideal flow does not need: the cells' own widths, the way back from the frame of
  /// a sliding ring, the fluxes that a term or a boundary has asked for, and in a strong field an
  /// energy flux without the face's Poynting flux.
  template <class Place>
  LODESTONE_INLINE void add_extras(const Place& site, const Flux<Number>& flux, Number density_sum,
                                   const Range& own_cells) const {
    const MeshGeometry& geometry = task.geometry;
    if (method.magnetic() && !geometry.uniform) {
      const Number courant = simd::splat<Number>(task.stage.dt) *
                             simd::abs(geometry.per_length<Number>(Axis, site.at(), face(Axis)));
      site.share(Scratch::upwind(Axis), upwind_share(courant, flux.mass, density_sum));
    }
    if (const Values mass = task.arrays.mass_fluxes[Axis]) {
      if (const auto own = site.part_in(geometry.places_of(own_cells, along(Axis)))) {
        own.set(mass, 0, flux.mass);
      }
    }
    GasValues<Number> fluxes = in_mesh_axes(flux);
    if (geometry.orbit) {
      fluxes = geometry.orbit.boosted(fluxes, geometry.orbit.on_face<Number>(Axis, site.at()));
      if constexpr (!Method::has_terms) {
        share_fluxes<state::momentum + 1>(site, fluxes);
      }
    }
    if constexpr (Method::has_terms) {
      method.template add_stress<Axis>(site, geometry, wide_row, fluxes);
      share_fluxes<0>(site, fluxes);
    }
    if constexpr (!Method::moves_energy) {
      fluxes[state::energy] = Number{};  // so that nothing has to work it out
    }
    if (Axis == 0 && task.keeps_ends) {
      const Range faces{own_cells.begin, own_cells.end + along(0)};
      task.arrays.end_fluxes.record(site.part_in(faces), 0, fluxes);
    }
    if (Method::moves_energy && method.magnetic() && task.stage.strong_field) {
      fluxes[state::energy] -=
          poynting_flux(site, task.stage.in, Axis, 0, flux.field.second, -flux.field.first);
      site.share(Scratch::fluxes + state::energy, fluxes[state::energy]);
    }
    if (task.keeps_surfaces && task.arrays.surface_fluxes) {
      task.arrays.surface_fluxes.record(
          Axis, site.part_in(geometry.places_of(own_cells, along(Axis))), 0, fluxes);
    }
  }

  /// `flux`, or the first-order Lax-Friedrichs flux if the cell on either side is troubled.
  template <class Place>
  LODESTONE_INLINE Flux<Number> fall_back(const Place& site, Number normal_field,
                                          const Flux<Number>& flux) const {
    const TroubledCells& marks = task.stage.troubled;
    const std::int64_t down = -task.stage.in.stride(Axis);
    const auto troubled = site(marks, 0) + site(marks, 0, down) > 0;
    if (!simd::any(troubled)) {
      return flux;
    }
    const auto cell_below = [&](int steps) {
      const CellPhases<Real, Method> cells{task, method};
      const auto cell =
          cells.convert(cells.load(site, steps * down), site.at() - along(Axis, steps));
      Variables<Number> turned;
      each_from<0, variable::count>([&](int n) { turned[n] = cell[Scratch::cell_plane(n, Axis)]; });
      return side_of(method, task.gas, turned);
    };
    const Side<Number> left = cell_below(1);
    const Side<Number> right = cell_below(0);
    if (method.upwind_edges()) {
      store_weights(site, llf_weights(left, right, normal_field), troubled);
    }
    return each([&](Number safe, Number sharp) { return troubled ? safe : sharp; },
                hll(left, right, normal_field, true), flux);
  }

  /// With a mask, only in those lanes.
  template <class Place, class... Mask>
  LODESTONE_INLINE void store_weights(const Place& site, const InductionWeights<Number>& weights,
                                      Mask... where) const {
    const auto store = [&](int field, Number value) {
      double* address =
          task.uct_weights.data(uct::count * Axis + field) + task.uct_weights.offset(site.at());
      ((value = where ? value : simd::load<Number>(address)), ...);
      site.store(address, value);
    };
    store(uct::left, weights.left);
    store(uct::left_spread, weights.left_spread);
    store(uct::right_spread, weights.right_spread);
    store(uct::velocity, weights.velocity.first);
    store(uct::velocity + 1, weights.velocity.second);
  }
};

}  // namespace lodestone::mhd::detail
