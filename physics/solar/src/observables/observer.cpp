#include "observables/observer.hpp"

namespace lodestone::solar::detail {

void Observer::declare(const Settings& settings, Declaration& declaration) {
  if (settings.opacity) {
    declaration.fields.push_back(SurfaceMaps::depth_info());
    declaration.maps = SurfaceMaps::declared();
  }
  if (settings.budget_level) {
    for (const char* name : Budget::rate_names) {
      declaration.fields.push_back({.name = name, .unit = "erg/cm**3/s", .role = Role::derived});
    }
  }
}

Observer::Observer(const Settings& settings, const Views& views, Domain& domain,
                   const Stepper& stepper)
    : settings_(&settings),
      domain_(&domain),
      stepper_(&stepper),
      rates_(some_of(stepper.scratch()[1], 0, Budget::rate_names.size())) {
  const auto name_results = [&](const MapInfo& map, const Fields& values, int& field) {
    for (const FieldInfo& info : map.fields) {
      results_[info.name] = some_of(values, field++, 1);
    }
  };
  if (int field = 0; settings.opacity) {
    results_[SurfaceMaps::depth_info().name] = some_of(stepper.scratch()[0], 0, 1);
    surface_.emplace(domain, results_.at(SurfaceMaps::depth_info().name));
    for (const MapInfo& map : SurfaceMaps::declared()) {
      name_results(map, surface_->maps(), field);
    }
  }
  if (int field = 0; !views.continuum.empty()) {
    continuum_.emplace(views.continuum, domain);
    for (const ContinuumView& view : views.continuum) {
      name_results(view.map, continuum_->images(), field);
    }
  }
  for (const ThinView& view : views.thin) {
    int field = 0;
    name_results(view.map, thin_.emplace_back(view, domain).image(), field);
  }
  if (int field = 0; settings.budget_level) {
    budget_.emplace(settings, domain);
    for (const char* name : Budget::rate_names) {
      results_[name] = some_of(rates_, field++, 1);
    }
  }
}

void Observer::state_changed(double dt) {
  dt_ = dt;
  has_rates_ = has_images_ = false;
}

void Observer::find_rates() {
  if (budget_ && !std::exchange(has_rates_, true)) {
    stepper_->measure_heating(domain_->state(), dt_, rates_);
  }
}

void Observer::prepare() {
  find_rates();
  if (std::exchange(has_images_, true)) {
    return;
  }
  if (surface_) {
    surface_->update(*domain_, *stepper_, settings_->opacity->device());
  }
  if (continuum_) {
    continuum_->update(stepper_->work(), domain_->state());
  }
  for (const ThinImage& image : thin_) {
    image.update(stepper_->work(), domain_->state());
  }
}

bool Observer::derive(const std::string& name, const Fields& out) const {
  const auto found = results_.find(name);
  if (found != results_.end()) {
    copy_fields(found->second, out, 1, out.range());
  }
  return found != results_.end();
}

std::vector<Diagnostic> Observer::measure_budget() {
  find_rates();
  return budget_ ? budget_->measure(*stepper_, domain_->state(), rates_)
                 : std::vector<Diagnostic>();
}

}  // namespace lodestone::solar::detail
