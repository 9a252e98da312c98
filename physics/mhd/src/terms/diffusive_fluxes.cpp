// The viscous stress, the heat flux and the Poynting flux of the non-ideal electric fields. Each
// cell works out the fluxes on all its faces, which is cheaper than storing them.

#include "scheme/induction.hpp"
#include "scheme/level_fluxes.hpp"
#include "terms/diffusion.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Row a of `change` is the derivative along axis a of the components of `v`.
LODESTONE_INLINE Triple<Triple<Pack>> twice_traceless_strain(Triple<Triple<Pack>> change,
                                                             const Triple<Pack>& v,
                                                             const Bending<Pack>& bending) {
  each_axis([&](auto axis) {
    each_axis([&](auto other) {
      change[axis][axis] += v[other] * bending(axis, other);
      change[axis][other] -= v[axis] * bending(axis, other);
    });
  });
  const Pack swelling = 2.0 / 3 * (change.x.x + change.y.y + change.z.z);
  Triple<Triple<Pack>> strain;
  each_axis([&](auto axis) {
    each_axis([&](auto other) { strain[axis][other] = change[axis][other] + change[other][axis]; });
    strain[axis][axis] -= swelling;
  });
  return strain;
}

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
  Bending<Pack> bending;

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

  LODESTONE_INLINE Triple<Pack> velocity() const {
    return {mean(arrays.velocity, 0), mean(arrays.velocity, 1), mean(arrays.velocity, 2)};
  }

  LODESTONE_INLINE Triple<Pack> momentum_flux() const {
    Triple<Triple<Pack>> change;
    each_axis([&](auto component) {
      each_axis(
          [&](auto axis) { change[axis][component] = slope(arrays.velocity, component, axis); });
    });
    return -mean(arrays.viscosity, 0) * twice_traceless_strain(change, velocity(), bending)[Axis];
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

  /// A face that is not `open` lies on a reflecting wall, which takes no shear stress.
  LODESTONE_INLINE GasValues<Pack> viscous_fluxes(simd::Mask open) const {
    Triple<Pack> momentum = momentum_flux();
    momentum[next] = open ? momentum[next] : Pack{};
    momentum[last] = open ? momentum[last] : Pack{};
    return {Pack{}, momentum.x, momentum.y, momentum.z, dot(momentum, velocity())};
  }

  LODESTONE_INLINE Pack heat_flux() const {
    return -mean(arrays.conduction, 0) * slope(arrays.temperature, 0, Axis);
  }

  LODESTONE_INLINE Pack poynting_flux() const {
    return edge_poynting_flux(site, u, Axis, 0, edges_at(site, arrays.emfs, geometry.lattice));
  }
};

template <class Real>
struct AddDiffusiveFluxes {
  MeshGeometry geometry;
  DiffusionArrays arrays;
  Stage<Real> stage;
  ChosenWalls reflecting_walls;
  EndFluxes end_fluxes;
  Surfaces surfaces;

  template <int Axis>
  LODESTONE_INLINE DiffusiveFace<Axis, Real> face_of(const Site& cell, int side) const {
    const Index at = cell.at() + along(Axis, side);
    const Site site(simd::Lanes::all_or_none(at, true),
                    cell.offset() + side * geometry.lattice.step(Axis));
    DiffusiveFace<Axis, Real> result{geometry, arrays, stage.in,
                                     site,     {},     {Pack{}, Pack{}, Pack{}}};
    each_axis([&](auto axis) {
      result.per_length[axis] = geometry.per_length<Pack>(axis, at, face(Axis));
    });
    if (geometry.metric.curved()) {
      result.bending = geometry.metric.bending<Pack>(at, face(Axis));
    }
    return result;
  }

  /// Each kind of transport takes both faces together, which share most of their loads.
  template <int Axis>
  LODESTONE_INLINE FaceValues<GasValues<Pack>> fluxes(const Site& cell) const {
    const auto lower = face_of<Axis>(cell, 0);
    const auto upper = face_of<Axis>(cell, 1);
    const Range open_faces = reflecting_walls.between(geometry.metric, cell.at());
    const Range open =
        geometry.lattice.places().with(Axis, open_faces.begin[Axis], open_faces.end[Axis]);
    FaceValues<GasValues<Pack>> sums{};
    if (arrays.viscosity) {
      sums = {lower.viscous_fluxes(lower.site.within(open)),
              upper.viscous_fluxes(upper.site.within(open))};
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
    below = lower.site.within(open) ? below : Pack{};
    above = upper.site.within(open) ? above : Pack{};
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
    Triple<Triple<Pack>> change;
    each_axis([&](auto axis) {
      const std::int64_t step = geometry.lattice.step(axis);
      change[axis][axis] = 0.5 * geometry.per_length<Pack>(axis, site.at()) *
                           (site(arrays.velocity, axis, step) - site(arrays.velocity, axis, -step));
    });
    const Triple<Triple<Pack>> strain = twice_traceless_strain(
        change, site.vector(arrays.velocity, 0), geometry.metric.bending<Pack>(site.at()));
    return {-site(arrays.viscosity, 0) * strain.y.y, -site(arrays.viscosity, 0) * strain.z.z};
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

ChosenWalls reflecting_walls(const Domain& domain) {
  ChosenWalls walls;
  for (const Wall& wall : domain.walls()) {
    if (wall.reflecting) {
      walls.add(wall.axis, wall.side);
    }
  }
  return walls;
}

}  // namespace

template <class Real>
void DiffusionOperator::add_fluxes(const Stage<Real>& stage) const {
  DiffusionArrays arrays = arrays_;
  arrays.emfs = stage.strong_field ? Values() : arrays.emfs;
  const simd::Lattice& lattice = work_->geometry.lattice;
  // With a few more registers than these bounds allow, a GPU would hold a quarter fewer threads.
  simd::for_each_site<double, Kokkos::LaunchBounds<128, 4>>(
      "lodestone::mhd::diffusive_fluxes", lattice, lattice.places(),
      AddDiffusiveFluxes<Real>{work_->geometry, arrays, stage, reflecting_walls(work_->domain),
                               work_->arrays.end_fluxes, work_->levels.fluxes()});
  work_->boundaries.shear().match_gas_fluxes(stage, {});
  correct_gas(*work_, stage);
}

template void DiffusionOperator::add_fluxes(const Stage<float>&) const;
template void DiffusionOperator::add_fluxes(const Stage<double>&) const;

}  // namespace lodestone::mhd::detail
