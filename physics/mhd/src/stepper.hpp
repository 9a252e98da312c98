#pragma once

#include <memory>

#include "lodestone/solver.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// Takes Runge-Kutta steps, and owns the memory that they need beyond the state.
///
/// A step is first tried without checks between its stages, so that the device and the ranks meet
/// only once. The state that it began from is untouched, and if any cell lost positivity the step
/// is taken again with care. Both ways give the same result when nothing goes wrong.
class Stepper {
 public:
  static std::unique_ptr<Stepper> make(const Settings& settings, Domain& domain);
  static double bytes(const Settings& settings, const Block& block);

  virtual ~Stepper() = default;

  /// Both return the longest stable step from the state that they leave, or NaN if it is unsound.
  virtual double adopt_state(Domain& domain, double time) = 0;
  virtual double advance(Domain& domain, double time, double dt, Counters& counters) = 0;
};

}  // namespace lodestone::mhd::detail
