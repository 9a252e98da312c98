#include "terms/self_gravity.hpp"

#include "terms/poisson.hpp"
#include "terms/potential_forces.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

void refuse_unfit_box(const Settings& settings, const Section& keys) {
  const Mesh& mesh = settings.mesh;
  const SelfGravityKind kind = settings.self_gravity.kind;
  const bool sides_join = (mesh.periodic(0) || settings.frame.shearing_box) && mesh.periodic(1);
  if (kind == SelfGravityKind::periodic && !(sides_join && mesh.periodic(2))) {
    keys.reject("self",
                "periodic self-gravity needs a periodic or shearing mesh.boundary on every axis");
  }
  if (kind == SelfGravityKind::periodic && settings.frame.shearing_box && mesh.stretched(2)) {
    keys.reject("self", "in a shearing box, periodic self-gravity needs an unstretched z");
  }
  if (kind == SelfGravityKind::slab && (!sides_join || mesh.periodic(2))) {
    keys.reject("self",
                "a slab needs a periodic or shearing mesh.boundary along x and y, and cells "
                "between two other ends along z");
  }
  if (kind == SelfGravityKind::slab &&
      (mesh.stretched(0) || mesh.stretched(1) || settings.many_blocks)) {
    keys.reject("self", "a slab can be stretched along z only, and cannot have many blocks");
  }
  if (kind == SelfGravityKind::isolated &&
      (settings.frame.shearing_box || mesh.periodic(0) || mesh.periodic(1) || mesh.periodic(2))) {
    keys.reject("self",
                "isolated self-gravity needs three dimensions, none with a periodic or shearing "
                "mesh.boundary; choose \"slab\" if only z has ends");
  }
}

void refuse_unfit_sphere(const Settings& settings, const Section& keys) {
  const Mesh& mesh = settings.mesh;
  if (mesh.geometry != Geometry::spherical ||
      settings.self_gravity.kind != SelfGravityKind::isolated) {
    keys.reject("self",
                "self-gravity needs mesh.geometry = \"cartesian\", or else \"spherical\" with "
                "\"isolated\" here");
  }
  if (settings.many_blocks) {
    keys.reject("self",
                "on a spherical mesh it cannot be combined with mesh.block or [refinement]");
  }
  if (!mesh.periodic(2) || (mesh.active(2) && SphericalHarmonics::wedges_in_turn(mesh) == 0)) {
    keys.reject("self",
                "the azimuth must be periodic, and fit a whole number of times into a turn");
  }
  const bool is_ball = !mesh.active(2) && mesh.upper.y - mesh.lower.y > std::numbers::pi - 1e-3;
  if (mesh.periodic(0) || (mesh.active(1) ? mesh.periodic(1) : !is_ball)) {
    keys.reject("self",
                "it needs cells between two ends along the radius and along the angle from the "
                "pole, or else whole spherical shells");
  }
}

/// A Fourier transform costs the sum of its length's prime factors.
bool has_small_factors(int length) {
  constexpr int largest = 31;
  for (int factor = 2; factor <= largest; ++factor) {
    while (length % factor == 0) {
      length /= factor;
    }
  }
  return length == 1;
}

bool solves_directly(const Settings& settings, const Block& block) {
  if (settings.frame.shearing_box || settings.self_gravity.kind == SelfGravityKind::slab) {
    return true;
  }
  const Index cells = block.mesh_cells;
  return has_small_factors(cells.x) && has_small_factors(cells.y) && has_small_factors(cells.z) &&
         settings.self_gravity.kind == SelfGravityKind::periodic &&
         settings.mesh.uniform_cartesian() && block.cells == cells && !settings.many_blocks;
}

template <class Real>
class SelfGravity final : public Term<Real> {
 public:
  explicit SelfGravity(Workspace& work) : work_(&work), poisson_(work) {
    for (int axis = 0; axis < 3; ++axis) {
      work.ask_for_work_flux(axis);
    }
  }

  static bool is_chosen(const Settings& settings) { return settings.self_gravity.acts(); }
  static double bytes(const Settings& settings, const Block& block) {
    return Poisson::bytes(settings, block);
  }

  const char* name() const override { return "gravity"; }
  /// An iterative solve starts from the last, so one that a second try would not make changes the
  /// result.
  bool needs_sound_stages() const override { return poisson_.iterates(); }
  Fields potential() const override { return poisson_.potential(); }

  void prepare(const BasicFields<Real>& u, double time, Tallies& tallies) override {
    tallies.counts[gravity_counter] += poisson_.solve(u, time);
  }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    add_potential_forces(*work_, stage, {true, true, true}, rises());
  }

  double step_rate(const BasicFields<Real>& /*u*/, double /*time*/,
                   Values each_cell) const override {
    return highest_fall_rate(*work_, rises(), each_cell);
  }

 private:
  StoredRises rises() const { return {work_->geometry.lattice, potential()}; }

  const Workspace* work_;
  Poisson poisson_;
};

}  // namespace

Poisson::Poisson(Workspace& work) : domain_(&work.domain) {
  if (solves_directly(work.settings, work.domain.block())) {
    direct_.emplace(work);
  } else {
    iterative_.emplace(work.domain, work.settings.self_gravity);
  }
}

double Poisson::bytes(const Settings& settings, const Block& block) {
  return solves_directly(settings, block)
             ? FourierPoisson::bytes(block)
             : IterativePoisson::bytes(block, settings.many_blocks, settings.levels);
}

SelfGravitySettings::SelfGravitySettings(const Input& input, const Mesh& mesh) {
  const Section keys = input.section("gravity");
  kind = keys.choose<SelfGravityKind>("self",
                                      {{"none", SelfGravityKind::none},
                                       {"periodic", SelfGravityKind::periodic},
                                       {"slab", SelfGravityKind::slab},
                                       {"isolated", SelfGravityKind::isolated}},
                                      "none");
  if (acts()) {
    constant = keys.get("constant", 1.0, positive);
    tolerance = keys.get("tolerance", 1e-8, between(1e-10, 1e-2));
    multipoles = mesh.curved() ? keys.get("multipoles", 32, between(0, 256)) : 0;
  }
}

void refuse_unfit_gravity(const Settings& settings, const Section& keys) {
  if (!settings.self_gravity.acts()) {
    return;
  }
  settings.mesh.curved() ? refuse_unfit_sphere(settings, keys) : refuse_unfit_box(settings, keys);
  const bool needs_both_halves =
      settings.mesh.curved() || settings.self_gravity.kind == SelfGravityKind::slab;
  if (needs_both_halves && settings.ends_at_midplane()) {
    keys.reject("self",
                "it would miss the mass beyond the midplane; let the mesh hold both halves");
  }
}

TermKind self_gravity_term() { return TermKind::of<SelfGravity>(); }

}  // namespace lodestone::mhd::detail
