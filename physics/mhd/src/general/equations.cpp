#include "general/equations.hpp"

#include "general/ideal.hpp"
#include "time_step.hpp"

namespace lodestone::mhd::detail {
namespace {

int thermal_fields(const Settings& settings) {
  return settings.gas_law().ideal() || settings.layout.isothermal > 0 ? 0 : 2;
}

/// Hands out the arrays between kernels, and returns how many fields they take.
int lay_out(const Settings& settings, Values storage, Work& work) {
  int next = 0;
  const auto take = [&](bool wanted, int count) {
    next += wanted ? count : 0;
    return wanted && storage ? storage.from(next - count) : Values();
  };
  const Layout& layout = settings.layout;
  for (int axis = 0; axis < 3; ++axis) {
    const bool active = settings.mesh.active(axis);
    work.fluxes[axis] = take(active, first_scalar_flux + layout.scalars);
    work.face_emfs[axis] = take(active && layout.magnetic, settings.uct_hlld ? uct::count : 3);
  }
  work.edges = take(layout.magnetic, 3);
  work.hoop = take(settings.mesh.curved(), 2);
  return next;
}

int flux_fields(const Settings& settings) {
  Work unused{};
  return lay_out(settings, {}, unused);
}

Peak highest_rate(const Range& cells, const Fields& rates) {
  return peak_over(
      "lodestone::mhd::time_step", cells, KOKKOS_LAMBDA(Index at) { return rates(0, at); });
}

double largest_on_rank(const simd::Lattice& lattice, Values rates) {
  return max_over_sites(
      "lodestone::mhd::time_step", lattice, lattice.places(),
      KOKKOS_LAMBDA(const Site& site) { return site(rates, 0); });
}

}  // namespace

Equations::Equations(const Settings& settings, Domain& domain)
    : settings_(&settings),
      domain_(&domain),
      boundaries_(settings, domain),
      axis_(domain, settings.layout),
      gravity_(domain, settings.gravity),
      diffusion_(domain, settings.diffusion),
      primitives_(domain.make_fields("lodestone::mhd::primitives",
                                     settings.layout.count() + thermal_fields(settings))),
      fluxes_(domain.make_fields("lodestone::mhd::fluxes", flux_fields(settings))),
      work_{} {
  const double gamma = settings.gas_law().gamma;
  work_.lattice = simd::Lattice(domain.block());
  work_.metric = domain.metric();
  work_.layout = settings.layout;
  work_.gamma = gamma > 0 ? gamma : 1;
  work_.energy_ratio = gamma > 0 ? 1 / (gamma - 1) : 1;
  work_.primitives = primitives_;
  work_.thermal =
      thermal_fields(settings) > 0 ? work_.primitives.from(settings.layout.count()) : Values();
  work_.drops = gravity_.drops();
  lay_out(settings, fluxes_, work_);
  if (settings.gravity.shearing_box) {
    shearing_ends_.emplace(domain, settings);
  }
  if (settings.gravity.self != SelfGravityKind::none) {
    self_gravity_.emplace(domain, settings.gravity);
  }
  if (settings.driving) {
    driving_.emplace(domain, *settings.driving);
  }
}

double Equations::bytes(const Settings& settings, const Block& block) {
  const double fields = settings.layout.count() + thermal_fields(settings) + flux_fields(settings) +
                        Gravity::field_count(settings.gravity) +
                        Diffusion::field_count(settings.diffusion);
  return fields * sizeof(double) * static_cast<double>(block.allocated().size()) +
         Boundaries::bytes(settings, block) +
         (settings.gravity.self == SelfGravityKind::none ? 0 : SelfGravity::bytes(block));
}

void Equations::prepare(const Fields& u, double time) {
  domain_->fill_ghosts(u, [&](const Wall& wall) { boundaries_.complete(wall, u, time); });
  find_primitives(work_, settings_->gas_law(), u);
  axis_.fill_ghosts(primitives_, u);
  if (shearing_ends_) {
    shearing_ends_->fill_ghosts(primitives_, u, time);
  }
  diffusion_.update(work_, time);
}

int Equations::solve_gravity(const Fields& u) {
  return self_gravity_ ? self_gravity_->solve(*domain_, u) : 0;
}

Coefficients Equations::explicit_terms() const {
  const Coefficients& all = diffusion_.coefficients();
  return settings_->diffusion.super_steps ? all.only_hall() : all;
}

void Equations::advance(const Stage<double>& stage, Values marks) {
  const Coefficients terms = explicit_terms();
  gravity_.weigh(work_);
  solve_faces(work_, *settings_, stage, marks);
  if (work_.hoop) {
    find_hoop_stress(work_);
  }
  if (terms.resistive()) {
    diffusion_.find_emfs(work_, terms, stage.in, axis_);
  }
  if (terms.any()) {
    diffusion_.add_fluxes(work_, terms, stage.in);
  }
  if (work_.layout.magnetic) {
    find_edge_emfs(work_, *settings_, stage.in, marks, !terms.resistive());
  }
  apply_fluxes(stage);
  if (settings_->gravity.acts()) {
    gravity_.add_forces(work_, stage, potential());
  }
  if (driving_) {
    driving_->add_forces(work_, stage);
  }
  if (!settings_->sources.empty()) {
    add_sources(work_, settings_->sources, stage);
  }
  complete(stage.out);
}

void Equations::diffuse(const Stage<double>& stage) {
  const Coefficients terms = diffusion_.coefficients().parabolic();
  set_to_zero(fluxes_);
  if (terms.resistive()) {
    diffusion_.find_emfs(work_, terms, stage.in, axis_);
  }
  diffusion_.add_fluxes(work_, terms, stage.in);
  apply_fluxes(stage);
}

void Equations::apply_fluxes(const Stage<double>& stage) {
  if (shearing_ends_) {
    shearing_ends_->match_fluxes(work_, stage.time);
  }
  update_gas(work_, stage);
  if (work_.layout.magnetic) {
    axis_.join_edges(work_.edges);
    update_field(work_, stage);
  }
}

void Equations::complete(const Fields& u) {
  if (work_.layout.magnetic) {
    axis_.set_faces(u);
  }
  if (work_.layout.isothermal > 0) {
    reset_energy(work_, u);
  }
}

double Equations::largest(const Fields& rates) const {
  return domain_->communicator().reduce(largest_on_rank(work_.lattice, rates), Reduction::max);
}

double Equations::step_rate(double time, const Fields& scratch) const {
  find_wave_rates(work_, settings_->cfl, scratch);
  if (settings_->gravity.acts() || work_.hoop) {
    gravity_.raise_rates(work_, potential(), settings_->cfl, scratch);
  }
  if (explicit_terms().any()) {
    Diffusion::add_rates(work_, explicit_terms(), scratch);
  }
  if (settings_->sources_limit_step()) {
    find_source_rates(work_, settings_->sources, time, scratch);
  }
  return largest(scratch);
}

double Equations::parabolic_rate(const Fields& scratch) const {
  set_to_zero(scratch);
  Diffusion::add_rates(work_, diffusion_.coefficients().parabolic(), scratch);
  return largest(scratch);
}

Fault Equations::limiting_cell(const Fields& u, double time, const Fields& scratch) const {
  find_wave_rates(work_, settings_->cfl, scratch);
  Peak peak = highest_rate(work_.lattice.places(), scratch);
  const char* cause = std::isinf(peak.value) ? "the gas is not physical" : "the waves are fastest";
  const auto compare = [&](const char* other_cause) {
    if (const Peak other = highest_rate(work_.lattice.places(), scratch);
        other.value > peak.value) {
      peak = other;
      cause = other_cause;
    }
  };
  set_to_zero(scratch);
  Diffusion::add_rates(work_, diffusion_.coefficients(), scratch);
  compare("diffusion limits the step");
  gravity_.raise_rates(work_, potential(), settings_->cfl, scratch);
  compare("gravity or rotation limits the step");
  find_source_rates(work_, settings_->sources, time, scratch);
  compare("a source term limits the step");
  return fault_at(*settings_, u, peak, cause);
}

}  // namespace lodestone::mhd::detail
