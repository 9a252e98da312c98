#pragma once

#include <array>

#include "lodestone/domain.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// What MHD adds to the core's boundaries: fixed and user-defined ghost states, and for the others
/// an energy that keeps the pressure of the cell copied.
class Boundaries {
 public:
  /// Collective. Fixed boundaries take their values from the problem, on a restart too.
  Boundaries(const Settings& settings, Domain& domain);

  static double bytes(const Settings& settings, const Block& block);

  template <class Real>
  void complete(const Wall& wall, const BasicFields<Real>& u, double time) const;

 private:
  const Settings* settings_;
  Block block_;
  AxisTable centres_;
  /// Primitive values beyond each wall that has its own. Fixed ones keep the field on faces.
  std::array<std::array<Fields, 2>, 3> held_;
};

}  // namespace lodestone::mhd::detail
