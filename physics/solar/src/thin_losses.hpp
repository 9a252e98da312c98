#pragma once

#include "thin_emission.hpp"

namespace lodestone::solar::detail {

/// Optically thin radiation of the transition region and the corona.
class ThinLosses {
 public:
  explicit ThinLosses(const LossCurve& curve) : emission_(curve) {}

  /// Sets field 0 of `out` to their mean over a step of `dt`, per unit volume.
  void measure(const Work& work, const Fields& u, double dt, const Fields& out) const;

  /// Takes them from the held heating, or with `alone` sets it to them.
  void apply(const Work& work, const Fields& u, bool alone) const;

  /// Where they are stiff, finds how far they cool the gas in a step of `dt` by following the loss
  /// curve, and sets the stiffness that gives this. It looks only at `cells`.
  void follow(const Work& work, const Fields& u, const Range& cells, double dt) const;

 private:
  ThinEmission emission_;
};

}  // namespace lodestone::solar::detail
