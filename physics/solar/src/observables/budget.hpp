#pragma once

#include "potential_volume.hpp"
#include "stepper.hpp"

namespace lodestone::solar::detail {

/// Where the energy of an atmosphere comes from and goes, above a chosen layer.
class Budget {
 public:
  /// In the order of Stepper::measure_heating.
  static constexpr std::array rate_names{"resistive_heating", "viscous_heating",
                                         "ambipolar_heating", "thin_losses"};

  /// Collective.
  Budget(const Settings& settings, const Domain& domain);

  /// Collective. `rates` are those of Stepper::measure_heating.
  std::vector<Diagnostic> measure(const Stepper& stepper, const Fields& u, const Fields& rates);

 private:
  int level_;
  bool on_wall_;  ///< whether that level lies on a driven wall
  PotentialVolume potential_;
};

}  // namespace lodestone::solar::detail
