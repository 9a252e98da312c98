#pragma once

#include "observables/budget.hpp"
#include "observables/continuum_images.hpp"
#include "observables/surface_maps.hpp"
#include "observables/thin_image.hpp"

namespace lodestone::solar::detail {

/// All the output that is not a formula of one cell. Each part is found when it is first asked for,
/// and lasts until the state changes. Only `derive` is not collective.
class Observer {
 public:
  /// Adds its fields and maps, bar those of the views.
  static void declare(const Settings& settings, Declaration& declaration);

  Observer(const Settings& settings, const Views& views, Domain& domain, const Stepper& stepper);

  /// The stepper has assessed a new state, whose next step is `dt`.
  void state_changed(double dt);

  void prepare();

  /// Returns false if `name` is none of its own.
  bool derive(const std::string& name, const Fields& out) const;

  std::vector<Diagnostic> measure_budget();

 private:
  void find_rates();

  const Settings* settings_;
  Domain* domain_;
  const Stepper* stepper_;
  std::optional<SurfaceMaps> surface_;
  std::optional<ContinuumImages> continuum_;
  std::vector<ThinImage> thin_;
  std::optional<Budget> budget_;
  Fields rates_;
  std::map<std::string, Fields> results_;  ///< each is one field, owned by one of the above
  double dt_ = 0;
  bool has_rates_ = false;
  bool has_images_ = false;
};

}  // namespace lodestone::solar::detail
