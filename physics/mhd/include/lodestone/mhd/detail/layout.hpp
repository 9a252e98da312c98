#pragma once

#include "lodestone/mhd/variables.hpp"

namespace lodestone::mhd::detail {

/// Which fields a run's state has.
struct Layout {
  bool magnetic = true;
  int scalars = 0;
  /// The square of an isothermal gas's sound speed; 0 for any other gas. Its energy keeps its
  /// place in the state, but is only set from the other fields at the end of each step.
  double isothermal = 0;
  /// For a locally isothermal gas, that square in each stored cell; `isothermal` is then 1.
  const double* temperatures = nullptr;

  constexpr int first_scalar() const { return state::first_scalar(magnetic); }
  constexpr int count() const { return first_scalar() + scalars; }
};

}  // namespace lodestone::mhd::detail
