// External gravity: a potential that does not change.

#include "terms/gravity.hpp"

#include "terms/hydrostatic_balance.hpp"
#include "terms/potential_forces.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

Values steady_potential(Workspace& work) {
  const Values potential = work.allocate("lodestone::mhd::potential", 1);
  sample_potential(work.geometry, work.settings.gravity.external().steady_part(), potential);
  return potential;
}

/// Collective. Whether the potential changes along `axis` by more than its round-off, anywhere.
bool pulls_along(const Workspace& work, const StoredRises& rises, int axis) {
  const double own = max_over_sites(
      "lodestone::mhd::potential", rises.lattice, rises.lattice.places(),
      KOKKOS_LAMBDA(const Site& site) {
        const FaceValues<Pack> rise = rises(site, axis);
        const Pack change = simd::abs(rise.lower) + simd::abs(rise.upper);
        return change <= 4e-15 * simd::abs(site(rises.potential, 0)) ? Pack{}
                                                                     : simd::splat<Pack>(1);
      });
  return work.domain.communicator().reduce(own, Reduction::max) > 0;
}

/// Positive in a cell whose rotation bears less than half of its weight along x, or half too much.
template <class Real>
struct OutOfOrbit {
  Metric metric;
  StoredRises rises;
  BasicFields<Real> u;
  double spin;

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const int azimuth = azimuth_axis(metric.geometry());
    const Pack per_radius = metric.bending<Pack>(site.at()).y_along_x;
    const Pack carried = spin * metric.scale<Pack>(azimuth, site.at());
    const Pack speed = carried + site(u, state::momentum + azimuth) / site(u, state::density);
    const FaceValues<Pack> rise = rises(site, 0);
    const Pack pull = 0.5 * (rise.lower + rise.upper) * metric.per_length<Pack>(0, site.at()) +
                      carried * carried * per_radius;
    return simd::abs(speed * speed * per_radius - pull) < 0.5 * pull ? Pack{}
                                                                     : simd::splat<Pack>(1);
  }
};

/// While all gas is in orbit, no atmosphere needs a balance along the radius. This tally counts the
/// stages to the next look at that, and stays negative once a look has found other gas.
const std::string orbit_tally = "stages_to_orbit_check";
constexpr int stages_between_looks = 32;

template <class Real>
class Gravity final : public Term<Real> {
 public:
  explicit Gravity(Workspace& work)
      : work_(&work),
        rises_{work.geometry.lattice, steady_potential(work)},
        fall_rate_(work, rises_) {
    for (int axis = 0; axis < 3; ++axis) {
      pulls_[axis] = work.geometry.lattice.active(axis) && pulls_along(work, rises_, axis);
      if (pulls_[axis]) {
        work.ask_for_work_flux(axis);
      }
    }
    if (work.settings.gravity.well_balanced) {
      balance_.emplace(work, pulls_);
    }
  }

  static bool is_chosen(const Settings& settings) {
    return settings.gravity.potentials.size() > settings.gravity.count_changing() ||
           settings.gravity.spin != 0;
  }
  static double bytes(const Settings& settings, const Block& block) {
    const int balancing = HydrostaticBalance::field_count(settings.dimensions());
    return bytes_of_fields(1 + (settings.gravity.well_balanced ? balancing : 0), block);
  }

  const char* name() const override { return "gravity"; }
  bool reads_ghosts_first() const override { return balance_.has_value(); }

  void prepare(const BasicFields<Real>& u, double /*time*/, Tallies& tallies) override {
    if (balance_ && pulls_.x && work_->settings.mesh.curved()) {
      double& stages_to_wait = tallies.amounts[orbit_tally];
      if (stages_to_wait == 0) {
        stages_to_wait = is_all_in_orbit(u) ? stages_between_looks : -1;
      }
      balance_->set_radial(stages_to_wait < 0);
    }
  }

  void before_sweep(const Stage<Real>& stage) override {
    if (is_balanced()) {
      balance_->update(stage.in);
    }
    work_->plane_terms.potential = rises_.potential;
    work_->plane_terms.pulls = suits_plane_sweep() ? pulls_ : Triple<bool>{};
  }

  void accept(const Stage<Real>& /*stage*/, double /*share*/, double /*later*/,
              Tallies& tallies) override {
    if (const auto wait = tallies.amounts.find(orbit_tally);
        wait != tallies.amounts.end() && wait->second > 0) {
      --wait->second;
    }
  }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    if (suits_plane_sweep() && work_->sweeps_plane_terms(stage)) {
      return;
    }
    if (is_balanced()) {
      add_potential_forces(*work_, stage, pulls_, rises_, balance_->weight());
    } else {
      add_potential_forces(*work_, stage, pulls_, rises_);
    }
  }

  double step_rate(const BasicFields<Real>& /*u*/, double /*time*/,
                   Values each_cell) const override {
    return fall_rate_(each_cell);
  }

 private:
  bool is_balanced() const { return balance_ && balance_->acts(); }

  /// Levels and shearing ends change the mass flux after the sweep, and the work must follow it.
  bool suits_plane_sweep() const {
    return !is_balanced() && !work_->levels && !work_->settings.frame.shearing_box;
  }

  /// Collective.
  bool is_all_in_orbit(const BasicFields<Real>& u) const {
    const double own = max_over_sites(
        "lodestone::mhd::orbits", rises_.lattice, rises_.lattice.places(),
        OutOfOrbit<Real>{work_->geometry.metric, rises_, u, work_->settings.gravity.spin});
    return work_->domain.communicator().reduce(own, Reduction::max) == 0;
  }

  Workspace* work_;
  StoredRises rises_;
  SteadyFallRate<StoredRises> fall_rate_;
  Triple<bool> pulls_;
  std::optional<HydrostaticBalance> balance_;
};

}  // namespace

void sample_potential(const MeshGeometry& geometry, const ExternalPotential& external, Values out) {
  const simd::Lattice lattice = geometry.lattice;
  const Metric metric = geometry.metric;
  for_each(
      "lodestone::mhd::potential", lattice.places(Place::cell, {1, 1, 1}),
      KOKKOS_LAMBDA(Index at) { out[0][lattice.offset(at)] = external(metric.position(at)); });
}

int GravitySettings::count_changing() const {
  return static_cast<int>(std::ranges::count_if(
      potentials, [](const auto& one) { return one.host().changes_with_time(); }));
}

GravitySettings::GravitySettings(const Input& input, const Modules& modules, const Mesh& mesh,
                                 const FrameSettings& frame)
    : geometry(mesh.geometry),
      potentials(input.section("gravity"), "potentials", modules.potentials,
                 input.section("potential")),
      well_balanced(!potentials.empty() && input.section("gravity").get("well_balanced", true)),
      spin(frame.shear == 0 ? frame.rotation : 0) {}

TermKind gravity_term() { return TermKind::of<Gravity>(); }

}  // namespace lodestone::mhd::detail
