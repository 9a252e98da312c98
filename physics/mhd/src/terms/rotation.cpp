// The Coriolis and tidal forces of a rotating frame, and the limit that any turning puts on the
// step. The centrifugal force is part of external gravity.

#include "terms/rotation.hpp"

#include "terms/potential_forces.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

bool read_shearing_box(const Section& keys, const Mesh& mesh, double shear) {
  bool named = false;
  for (int axis = 0; axis < 3; ++axis) {
    const auto ends = std::ranges::count(mesh.boundary.at(axis), shearing_boundary);
    named = named || (ends > 0 && mesh.active(axis));
    if (mesh.active(axis) && ends != 0 && (axis > 0 || ends != 2)) {
      keys.reject("boundary", "\"shearing\" is for both ends of x, and no other axis");
    }
  }
  if (named && shear == 0) {
    keys.reject("boundary", "\"shearing\" needs frame.rotation and frame.shear");
  }
  if (named && (!mesh.periodic(1) || mesh.stretched(0) || mesh.stretched(1) || mesh.cells.x < 4)) {
    keys.reject("boundary",
                "\"shearing\" needs a periodic y, no stretching along x or y, and at "
                "least 4 cells along x");
  }
  return named;
}

double read_slid_time(const Section& keys) {
  keys.fix({"slid_time"});
  keys.input().add_defaults("new_run.frame.slid_time = 0.0");
  return keys.get("slid_time", 0.0);
}

/// The `rises` of the tidal potential, for potential_forces.hpp.
struct TidalRises {
  Metric metric;
  double tide;

  LODESTONE_INLINE FaceValues<Pack> operator()(const Site& site, int axis) const {
    const auto potential = [&](int cells) {
      const Pack x = metric.position<Pack>(site.at() + along(0, axis == 0 ? cells : 0)).x;
      return tide * x * x;
    };
    return {potential(0) - potential(-1), potential(1) - potential(0)};
  }
};

template <class Real>
struct CoriolisForce {
  MeshGeometry geometry;
  Stage<Real> stage;
  Triple<Values> mass_fluxes;
  double rotation;
  double push;  ///< the acceleration along x that makes the headwind

  /// Round a curved mesh the force follows the mass that crosses each face, which conserves
  /// angular momentum.
  LODESTONE_INLINE Pack azimuthal_force(const Site& site) const {
    const Metric& metric = geometry.metric;
    const int azimuth = azimuth_axis(metric.geometry());
    const Pack arm = geometry.lever_arm.of<Pack>(metric, azimuth, site.at());
    Pack loss{};
    each_axis([&](auto axis) {
      const auto carried = [&](int side) {
        const Pack there = metric.scale<Pack>(azimuth, site.at() + along(axis, side), face(axis));
        return site(mass_fluxes[axis], 0, side * geometry.lattice.step(axis)) * (there - arm) *
               (there + arm);
      };
      if (geometry.lattice.active(axis)) {
        loss += geometry.outflow(axis, site.at(), carried(0), carried(1));
      }
    });
    return -rotation * loss * simd::reciprocal(arm);
  }

  LODESTONE_INLINE Triple<Pack> force(const Site& site) const {
    const Triple<Pack> turned =
        simd::splat<Pack>(2 * rotation) * site.vector(stage.in, state::momentum);
    if (!geometry.metric.curved()) {
      return {turned.y, -turned.x, Pack{}};
    }
    const Triple<Pack> outwards = geometry.metric.outwards<Pack>(site.at());
    const Pack twist = azimuthal_force(site);
    return geometry.metric.geometry() == Geometry::spherical
               ? Triple<Pack>{turned.z * outwards.x, turned.z * outwards.y, twist}
               : Triple<Pack>{turned.y, twist, Pack{}};
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Triple<Pack> outwards{push * site(stage.in, state::density), Pack{}, Pack{}};
    stage.add_force(site, force(site) + outwards, push * site(stage.in, state::momentum));
  }
};

/// Twice the rate at which the frame and the mesh's own axes turn the gas, over `cfl`.
template <class Real>
struct TurningRate {
  Metric metric;
  BasicFields<Real> u;
  double rotation;
  double cfl;

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const Bending<Pack> bend = metric.bending<Pack>(site.at());
    const Pack turning =
        (simd::abs(site(u, state::momentum + 1)) * bend.y_along_x +
         simd::abs(site(u, state::momentum + 2)) * (bend.z_along_x + simd::abs(bend.z_along_y))) *
        simd::reciprocal(site(u, state::density));
    return 2 / cfl * (simd::abs(rotation) + (turning > 0 ? turning : Pack{}));
  }
};

/// A curved mesh has this term for its step limit alone, if the frame is at rest.
template <class Real>
class Rotation final : public Term<Real> {
 public:
  explicit Rotation(Workspace& work)
      : work_(&work),
        frame_(work.settings.frame),
        tidal_rises_{work.geometry.metric, frame_.tide()},
        tide_pulls_(frame_.shear != 0 && work.geometry.lattice.active(0)),
        fall_rate_(work, tidal_rises_) {
    for (int axis = 0; axis < 3 && frame_.rotation != 0 && work.settings.mesh.curved(); ++axis) {
      work.ask_for_mass_flux(axis);
    }
    if (tide_pulls_) {
      work.ask_for_work_flux(0);
    }
  }

  static bool is_chosen(const Settings& settings) {
    return settings.frame.rotation != 0 || settings.mesh.curved();
  }
  static double bytes(const Settings& /*settings*/, const Block& /*block*/) { return 0; }

  const char* name() const override { return "rotation"; }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    const simd::Lattice& lattice = work_->geometry.lattice;
    if (frame_.rotation != 0) {
      for_each_site("lodestone::mhd::coriolis", lattice, lattice.places(),
                    CoriolisForce<Real>{work_->geometry, stage, work_->arrays.mass_fluxes,
                                        frame_.rotation, 2 * frame_.rotation * frame_.headwind});
    }
    if (tide_pulls_) {
      add_potential_forces(*work_, stage, {true, false, false}, tidal_rises_);
    }
  }

  double step_rate(const BasicFields<Real>& u, double /*time*/, Values each_cell) const override {
    const double turning = 2 * std::abs(frame_.rotation) / work_->settings.cfl;
    if (frame_.shear != 0 && fall_rate_({}) > turning) {
      return fall_rate_(each_cell);
    }
    if (!work_->settings.mesh.curved() && !each_cell) {
      return turning;
    }
    return highest_rate(
        work_->geometry.lattice, each_cell,
        TurningRate<Real>{work_->geometry.metric, u, frame_.rotation, work_->settings.cfl});
  }

 private:
  const Workspace* work_;
  FrameSettings frame_;
  TidalRises tidal_rises_;
  bool tide_pulls_;
  SteadyFallRate<TidalRises> fall_rate_;
};

}  // namespace

FrameSettings::FrameSettings(const Input& input, const Modules& modules, const Mesh& mesh)
    : rotation(input.section("frame").get("rotation", 0.0)),
      shear(input.section("frame").get("shear", 0.0)),
      headwind(shear != 0 ? input.section("frame").get("headwind", 0.0) : 0),
      shearing_box(!modules.boundaries.contains(shearing_boundary) &&
                   read_shearing_box(input.section("mesh"), mesh, shear)),
      slid_time(shearing_box ? read_slid_time(input.section("frame")) : 0) {
  if (shear != 0 && (rotation == 0 || mesh.curved())) {
    input.section("frame").reject("shear",
                                  "it needs frame.rotation, and mesh.geometry = \"cartesian\"");
  }
}

TermKind rotation_term() { return TermKind::of<Rotation>(); }

}  // namespace lodestone::mhd::detail
