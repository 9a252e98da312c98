// The viscous stress, the heat flux and the Poynting flux of the non-ideal electric fields. Each
// cell works out the fluxes on all its faces, which is cheaper than storing them.

#include "scheme/induction.hpp"
#include "scheme/level_fluxes.hpp"
#include "terms/diffusion.hpp"
#include "terms/viscous_stress.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The monotonised central limiter.
LODESTONE_INLINE Pack limited_mean(Pack a, Pack b) {
  return simd::minmod(0.5 * (a + b), 2 * simd::min(a, b), 2 * simd::max(a, b));
}

/// The fluxes on the lower face of `site` across `Axis`.
template <int Axis, class Real>
struct DiffusiveFace {
  static constexpr int next = (Axis + 1) % 3;
  static constexpr int last = (Axis + 2) % 3;

  const MeshGeometry& geometry;
  const DiffusionArrays& arrays;
  const BasicFields<Real>& u;
  Site site;
  Triple<Pack> per_length;

  constexpr std::int64_t step(int axis) const { return geometry.lattice.step(axis); }

  template <class View>
  LODESTONE_INLINE Pack mean(const View& values, int field, std::int64_t shift = 0) const {
    return 0.5 * (site(values, field, shift) + site(values, field, shift - step(Axis)));
  }

  LODESTONE_INLINE Pack slope(Values values, int field, int axis) const {
    return per_length[axis] * (axis == Axis ? site(values, field) - site(values, field, -step(axis))
                                            : 0.5 * (mean(values, field, step(axis)) -
                                                     mean(values, field, -step(axis))));
  }

  /// The slope of the temperature along the face, limited so that heat never leaves a minimum
  /// (Sharma and Hammett 2007).
  LODESTONE_INLINE Pack limited_slope(int axis) const {
    const auto in_cell = [&](std::int64_t shift) {
      const Pack own = site(arrays.temperature, 0, shift);
      return limited_mean(own - site(arrays.temperature, 0, shift - step(axis)),
                          site(arrays.temperature, 0, shift + step(axis)) - own);
    };
    return per_length[axis] * limited_mean(in_cell(0), in_cell(-step(Axis)));
  }

  LODESTONE_INLINE Pack aligned_heat_flux() const {
    const auto tangential = [&](int axis) {
      return 0.5 *
             (mean(u, state::face_field + axis) + mean(u, state::face_field + axis, step(axis)));
    };
    const Triple<Pack> field{site(u, state::face_field + Axis), tangential(next), tangential(last)};
    const Triple<Pack> gradient{slope(arrays.temperature, 0, Axis), limited_slope(next),
                                limited_slope(last)};
    return -mean(arrays.aligned_conduction, 0) * field.x * dot(field, gradient) *
           simd::reciprocal(square_norm(field) + 1e-290);
  }

  LODESTONE_INLINE GasValues<Pack> viscous(simd::Mask open) const {
    const auto viscosity = [&](std::int64_t shift) {
      return site(arrays.viscosity, 0, shift) * site(u, state::density, shift);
    };
    return viscous_fluxes<Axis, 3>(geometry, site.at(),
                                   0.5 * (viscosity(0) + viscosity(-step(Axis))), open,
                                   values_round(site, arrays.velocity, geometry.lattice));
  }

  LODESTONE_INLINE Pack heat_flux() const {
    return -mean(arrays.conduction, 0) * slope(arrays.temperature, 0, Axis);
  }

  LODESTONE_INLINE Pack poynting_flux() const {
    return edge_poynting_flux(site, u, Axis, 0, values_round(site, arrays.emfs, geometry.lattice));
  }
};

template <class Real>
struct AddDiffusiveFluxes {
  MeshGeometry geometry;
  DiffusionArrays arrays;
  Stage<Real> stage;
  ChosenWalls walls;
  EndFluxes end_fluxes;
  Surfaces surfaces;

  template <int Axis>
  LODESTONE_INLINE DiffusiveFace<Axis, Real> face_of(const Site& cell, int side) const {
    const Index at = cell.at() + along(Axis, side);
    const Site site(simd::Lanes::all_or_none(at, true),
                    cell.offset() + side * geometry.lattice.step(Axis));
    DiffusiveFace<Axis, Real> result{geometry, arrays, stage.in, site, {}};
    each_axis([&](auto axis) {
      result.per_length[axis] = geometry.per_length<Pack>(axis, at, face(Axis));
    });
    return result;
  }

  /// Each kind of transport takes both faces together, which share most of their loads.
  template <int Axis>
  LODESTONE_INLINE FaceValues<GasValues<Pack>> fluxes(const Site& cell) const {
    const auto lower = face_of<Axis>(cell, 0);
    const auto upper = face_of<Axis>(cell, 1);
    const simd::Mask lower_open = off_walls(walls, geometry.metric, lower.site, Axis);
    const simd::Mask upper_open = off_walls(walls, geometry.metric, upper.site, Axis);
    FaceValues<GasValues<Pack>> sums{};
    if (arrays.viscosity) {
      sums = {lower.viscous(lower_open), upper.viscous(upper_open)};
    }
    Pack& below = sums.lower[state::energy];
    Pack& above = sums.upper[state::energy];
    if (arrays.conduction) {
      below += lower.heat_flux();
      above += upper.heat_flux();
    }
    if (arrays.aligned_conduction) {
      below += lower.aligned_heat_flux();
      above += upper.aligned_heat_flux();
    }
    if (arrays.emfs) {
      below += lower.poynting_flux();
      above += upper.poynting_flux();
    }
    below = lower_open ? below : Pack{};
    above = upper_open ? above : Pack{};
    if (Axis == 0 && end_fluxes) {
      end_fluxes.record(cell, 0, sums.lower);
      end_fluxes.record(cell, 1, sums.upper);
    }
    if (surfaces) {
      surfaces.record(Axis, cell, 0, sums.lower);
      surfaces.record(Axis, cell, 1, sums.upper);
    }
    return sums;
  }

  LODESTONE_INLINE HoopStress<Pack> hoop_stress(const Site& site) const {
    if (!arrays.viscosity || !geometry.metric.curved()) {
      return {Pack{}, Pack{}};
    }
    return viscous_hoop_stress<3>(geometry, site.at(),
                                  site(arrays.viscosity, 0) * site(stage.in, state::density),
                                  values_round(site, arrays.velocity, geometry.lattice));
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const HoopStress<Pack> hoop = hoop_stress(site);
    Triple<Pack> force;
    Pack power{};
    each_axis([&](auto axis) {
      if (constexpr int across = decltype(axis)::value; geometry.lattice.active(across)) {
        const FaceValues<GasValues<Pack>> sides = fluxes<across>(site);
        const GasValues<Pack> loss =
            geometry.outflow(across, site.at(), sides.lower, sides.upper, [&] { return hoop; });
        force = force - Triple<Pack>{loss[state::momentum], loss[state::momentum + 1],
                                     loss[state::momentum + 2]};
        power -= loss[state::energy];
      }
    });
    stage.add_force(site, force, power);
  }
};

}  // namespace

ChosenWalls reflecting_walls(const Domain& domain) {
  ChosenWalls walls;
  for (const Wall& wall : domain.walls()) {
    if (wall.reflecting) {
      walls.add(wall.axis, wall.side);
    }
  }
  return walls;
}

template <class Real>
void DiffusionOperator::add_fluxes(const Stage<Real>& stage, bool with_viscosity) const {
  DiffusionArrays arrays = arrays_;
  arrays.emfs = stage.has_energy && !stage.strong_field ? arrays.emfs : Values();
  arrays.viscosity = with_viscosity ? arrays.viscosity : Values();
  if (!arrays.emfs && !arrays.viscosity && !arrays.temperature) {
    return;
  }
  const simd::Lattice& lattice = work_->geometry.lattice;
  // With a few more registers than these bounds allow, a GPU would hold a quarter fewer threads.
  simd::for_each_site<double, Kokkos::LaunchBounds<128, 4>>(
      "lodestone::mhd::diffusive_fluxes", lattice, lattice.places(),
      AddDiffusiveFluxes<Real>{work_->geometry, arrays, stage, reflecting_walls(work_->domain),
                               work_->arrays.end_fluxes, work_->levels.fluxes()});
  work_->boundaries.shear().match_gas_fluxes(stage, {});
  correct_gas(*work_, stage);
}

template void DiffusionOperator::add_fluxes(const Stage<float>&, bool) const;
template void DiffusionOperator::add_fluxes(const Stage<double>&, bool) const;

}  // namespace lodestone::mhd::detail
