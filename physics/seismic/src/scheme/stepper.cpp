#include "scheme/stepper.hpp"

#include "scheme/sweep.hpp"
#include "scheme/updates.hpp"

namespace lodestone::seismic::detail {

Stepper::Stepper(const Case& run, Domain& domain, const State& state)
    : settings_(&run.settings),
      domain_(&domain),
      state_(&state),
      layers_(make_absorber(run.settings, state.own, run.sources.shortest_duration)),
      open_sides_(run.sources.kind == SourceKind::plane_wave &&
                  run.settings.absorber == Absorber::pml) {}

void Stepper::exchange(const Array& fields, const std::function<void(const Range&)>& work) {
  if (fields.double_precision()) {
    domain_->exchange_ghosts(fields.as<double>(), work);
  } else {
    domain_->exchange_ghosts(fields.as<float>(), work);
  }
}

void Stepper::fill_ghosts(const Array& fields) {
  exchange(fields, {});
  if (open_sides_) {
    extrapolate_sides(fields, domain_->mesh(), state_->own);
  }
}

template <template <class> class Update>
void Stepper::update(const char* label, const Array& from, const Array& to) {
  const auto work = [this, label](const Range& part) {
    const Range cells = part.shifted(state_->own.begin);
    const Range ordinary = ordinary_cells(*settings_);
    if (settings_->double_precision) {
      Sweep(Update<double>(*state_, layers_, *settings_), cells, ordinary).run(label);
    } else {
      Sweep(Update<float>(*state_, layers_, *settings_), cells, ordinary).run(label);
    }
  };
  if (open_sides_) {
    fill_ghosts(from);
    work(domain_->block().interior());
  } else {
    exchange(from, work);
  }
  if (settings_->absorber == Absorber::cerjan) {
    damp(to, layers_, state_->own);
  }
}

void Stepper::update_stress() {
  update<StressUpdate>("lodestone::seismic::stress", state_->velocity, state_->stress);
}

void Stepper::update_velocity() {
  update<VelocityUpdate>("lodestone::seismic::velocity", state_->stress, state_->velocity);
}

}  // namespace lodestone::seismic::detail
