#pragma once

#include "work.hpp"

namespace lodestone::solar::detail {

/// "klimchuk", built in; "table", read from a text file; and "none".
Registry<LossCurve> builtin_losses();

/// Optically thin radiation of the transition region and the corona.
class ThinLosses {
 public:
  explicit ThinLosses(const LossCurve& curve);

  /// Takes them from the held heating, or with `alone` sets it to them.
  void apply(const Work& work, const Fields& u, bool alone) const;

 private:
  Kokkos::View<PowerLaw*> pieces_;  ///< with logarithms of the temperatures
};

}  // namespace lodestone::solar::detail
