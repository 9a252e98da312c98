#pragma once

#include "lodestone/exact_sum.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// Conduction makes no new extremes of temperature, but a super-step can, slightly, at a jump. This
/// cuts them off, and shares the difference among all cells by how far each lies from that extreme.
/// The total energy does not change. Both calls are collective.
class TemperatureRange {
 public:
  /// With `heated`, other terms of the super-step may raise the highest temperature.
  TemperatureRange(const Workspace& work, bool heated) : work_(&work), heated_(heated) {}

  /// Notes the extremes of the pressure over the density, with those in the first ghosts.
  void measure(Values temperature);

  /// Returns false if `u` lies so far outside that the super-step must have been unstable.
  bool enforce(const Fields& u);

 private:
  /// `sign` is 1 for the lowest temperature and -1 for the highest.
  bool enforce_end(const Fields& u, double sign, double extreme);

  const Workspace* work_;
  bool heated_;
  double lowest_ = 0;
  double highest_ = 0;
  ExactSum<2> sum_;
};

}  // namespace lodestone::mhd::detail
