#pragma once

#include <array>

#include "boundaries.hpp"
#include "lodestone/solver.hpp"
#include "updater.hpp"

namespace lodestone::mhd::detail {

/// Takes Runge-Kutta steps, and owns the memory that they need beyond the state.
///
/// A step is first tried without checks between its stages, so that the device and the ranks meet
/// only once. The state that it began from is untouched, and if any cell lost positivity the step
/// is taken again with care. Both ways give the same result when nothing goes wrong.
class Stepper {
 public:
  Stepper(const Settings& settings, Domain& domain);

  static double bytes(const Settings& settings, const Block& block);

  /// Both return the longest stable step from the state that they leave, or NaN if it is unsound.
  double assess(const Domain& domain, double time) const;
  double advance(Domain& domain, double time, double dt, Counters& counters);

 private:
  /// Returns the register that holds the result, or the stage that could not be mended.
  Fields& run_stages(Domain& domain, double time, double dt, Counters& counters);
  double assess(const Domain& domain, const Fields& u, double time) const;

  const Settings* settings_;
  std::array<Fields, 2> registers_;
  Fields marks_;
  Updater updater_;
  Boundaries boundaries_;
  bool careful_ = false;
};

}  // namespace lodestone::mhd::detail
