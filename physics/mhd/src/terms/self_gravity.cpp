#include "terms/self_gravity.hpp"

#include "terms/iterative_poisson.hpp"
#include "terms/periodic_poisson.hpp"
#include "terms/potential_forces.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

int count_periodic_axes(const Mesh& mesh) {
  return mesh.periodic(0) + mesh.periodic(1) + mesh.periodic(2);
}

SelfGravityKind read_self_gravity(const Section& keys, const Mesh& mesh) {
  const auto kind = keys.choose<SelfGravityKind>("self",
                                                 {{"none", SelfGravityKind::none},
                                                  {"periodic", SelfGravityKind::periodic},
                                                  {"isolated", SelfGravityKind::isolated}},
                                                 "none");
  if (kind != SelfGravityKind::none && mesh.curved()) {
    keys.reject("self", "self-gravity needs mesh.geometry = \"cartesian\"");
  }
  if (kind == SelfGravityKind::periodic && count_periodic_axes(mesh) < 3) {
    keys.reject("self", "periodic self-gravity needs a periodic mesh.boundary on every axis");
  }
  if (kind == SelfGravityKind::isolated && count_periodic_axes(mesh) > 0) {
    keys.reject("self",
                "isolated self-gravity needs three dimensions, none with a periodic "
                "mesh.boundary");
  }
  return kind;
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
  const Index cells = block.mesh_cells;
  return has_small_factors(cells.x) && has_small_factors(cells.y) && has_small_factors(cells.z) &&
         settings.self_gravity.kind == SelfGravityKind::periodic &&
         settings.mesh.uniform_cartesian() && block.cells == cells && !settings.many_blocks;
}

template <class Real>
class SelfGravity final : public Term<Real> {
 public:
  explicit SelfGravity(Workspace& work) : work_(&work) {
    if (solves_directly(work.settings, work.domain.block())) {
      direct_.emplace(work.domain, work.settings.self_gravity.constant);
    } else {
      iterative_.emplace(work.domain, work.settings.self_gravity);
    }
    for (int axis = 0; axis < 3; ++axis) {
      work.ask_for_mass_flux(axis);
    }
  }

  static bool is_chosen(const Settings& settings) { return settings.self_gravity.acts(); }
  static double bytes(const Settings& settings, const Block& block) {
    return solves_directly(settings, block)
               ? PeriodicPoisson::bytes(block)
               : IterativePoisson::bytes(block, settings.many_blocks, settings.levels);
  }

  const char* name() const override { return "gravity"; }
  /// An iterative solve starts from the last, so one that a second try would not make changes the
  /// result.
  bool needs_sound_stages() const override { return iterative_.has_value(); }
  Fields potential() const override {
    return direct_ ? direct_->potential() : iterative_->potential();
  }

  void prepare(const BasicFields<Real>& u, double /*time*/, Tallies& tallies) override {
    if (direct_) {
      direct_->solve(work_->domain, u);
    } else {
      tallies.counts[gravity_counter] += iterative_->solve(work_->domain, u);
    }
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
  std::optional<PeriodicPoisson> direct_;
  std::optional<IterativePoisson> iterative_;
};

}  // namespace

SelfGravitySettings::SelfGravitySettings(const Input& input, const Mesh& mesh,
                                         const FrameSettings& frame) {
  const Section keys = input.section("gravity");
  kind = read_self_gravity(keys, mesh);
  if (acts() && frame.shearing_box) {
    input.section("mesh").reject("boundary", "\"shearing\" cannot be combined with gravity.self");
  }
  if (acts()) {
    constant = keys.get("constant", 1.0, positive);
    tolerance = keys.get("tolerance", 1e-8, between(1e-10, 1e-2));
  }
}

TermKind self_gravity_term() { return TermKind::of<SelfGravity>(); }

}  // namespace lodestone::mhd::detail
