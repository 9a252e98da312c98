// The sweep of a gas without a field in two dimensions, which adds the PlaneTerms as it goes.

#include "scheme/narrow_methods.hpp"
#include "terms/potential_forces.hpp"
#include "terms/viscous_stress.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The phases of the sweep call these functions. `row` is the step along y in the wide planes.
class PlaneMethod : public InDimensions<2, TunedMethod<Reconstruction::plm, false>> {
 public:
  static constexpr bool has_terms = true;
  static constexpr int planes_of_terms = 2;

  PlaneMethod(const Scheme& scheme, const Thermodynamics& gas, const PlaneTerms& terms)
      : InDimensions(scheme, gas), terms_(terms) {}

  /// What those wide planes hold.
  LODESTONE_INLINE std::array<Pack, planes_of_terms> cell_values(const Flow<Pack>& flow,
                                                                 std::int64_t offset) const {
    return {flow.velocity.y,
            terms_.viscosity ? simd::load(terms_.viscosity[0] + offset) * flow.density : Pack{}};
  }

  template <int Axis, class Place>
  LODESTONE_INLINE void add_stress(const Place& site, const MeshGeometry& geometry, int row,
                                   GasValues<Pack>& fluxes) const {
    if (!terms_.viscosity) {
      return;
    }
    const Pack viscosity =
        0.5 * (site.wide(viscosity_plane) + site.wide(viscosity_plane, Axis == 0 ? -1 : -row));
    const simd::Mask open = terms_.free_walls.any
                                ? off_walls(terms_.free_walls, geometry.metric, site, Axis)
                                : Pack{} == 0;
    const GasValues<Pack> viscous =
        viscous_fluxes<Axis, 2>(geometry, site.at(), viscosity, open, velocity_round(site, row));
    each_from<state::momentum, gas_fields>([&](int field) { fluxes[field] += viscous[field]; });
  }

  template <class Place>
  LODESTONE_INLINE void add_hoop_stress(const Place& site, const MeshGeometry& geometry, int row,
                                        HoopStress<Pack>& stress) const {
    if (terms_.viscosity) {
      const HoopStress<Pack> viscous = viscous_hoop_stress<2>(
          geometry, site.at(), site.wide(viscosity_plane), velocity_round(site, row));
      stress = {stress.y + viscous.y, stress.z + viscous.z};
    }
  }

  /// Adds to `loss` what the potential takes along `Axis`.
  template <int Axis, class Place>
  LODESTONE_INLINE void add_weight(const Place& site, const MeshGeometry& geometry,
                                   FaceValues<Pack> mass_fluxes, GasValues<Pack>& loss) const {
    if (terms_.pulls[Axis]) {
      const FaceValues<Pack> rises = StoredRises{geometry.lattice, terms_.potential}(site, Axis);
      const PotentialLoss own(geometry, Axis, site.at(), rises,
                              PlainWeight{}(site, Axis, site.wide(variable::density), rises),
                              mass_fluxes);
      loss[state::momentum + Axis] += own.momentum;
      loss[state::energy] += own.energy;
    }
  }

  /// Adds to `out` what the bodies give the gas `in` over the time `span`.
  LODESTONE_INLINE void add_pull(const Site& site, double span, const GasValues<Pack>& in,
                                 GasValues<Pack>& out) const {
    if (terms_.bodies) {
      const Triple<Pack> kick = simd::splat<Pack>(span) * (*terms_.bodies)(site.at());
      each_axis([&](auto axis) {
        out[state::momentum + axis] += kick[axis] * in[state::density];
        out[state::energy] += kick[axis] * in[state::momentum + axis];
      });
    }
  }

 private:
  /// The sweep's own plane has the velocity along y that a sliding ring sees.
  static constexpr int true_speed_plane = variable::field;
  static constexpr int viscosity_plane = true_speed_plane + 1;

  template <class Place>
  LODESTONE_INLINE static auto velocity_round(const Place& site, int row) {
    return [&site, row](int component, Index step) {
      return site.wide(component == 1 ? +true_speed_plane : variable::velocity + component,
                       step.x + step.y * row);
    };
  }

  PlaneTerms terms_;
};

}  // namespace

bool has_plane_sweep(const Settings& settings) {
  const Mesh& mesh = settings.mesh;
  return mesh.active(0) && mesh.active(1) && !mesh.active(2) && !settings.single_precision &&
         settings.scheme.reconstruction == Reconstruction::plm &&
         settings.scheme.riemann == Riemann::hllc &&
         Thermodynamics::table_fields(settings.gas_law()) == 0;
}

void sweep_plane(const SweepTask<double>& task, const PlaneTerms& terms) {
  using Disc = OnMesh<Geometry::cylindrical, PlaneMethod>;
  if (!sweep_on_gpu<Isothermal<Disc>, Disc, OnMesh<Geometry::cartesian, PlaneMethod>>(task,
                                                                                      terms)) {
    sweep_with<PlaneMethod>(task, terms);
  }
}

}  // namespace lodestone::mhd::detail
