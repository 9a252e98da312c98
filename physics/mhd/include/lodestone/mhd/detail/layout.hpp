#pragma once

#include "lodestone/mhd/variables.hpp"

namespace lodestone::mhd::detail {

/// Which fields a run's state has.
struct Layout {
  bool magnetic = true;
  int scalars = 0;
  /// The square of an isothermal gas's sound speed; 0 for any other gas.
  double isothermal = 0;
  /// For a locally isothermal gas, that square in each stored cell; `isothermal` is then 1.
  const double* temperatures = nullptr;

  constexpr bool has_energy() const { return isothermal == 0; }
  /// The density, the momentum and any energy, which come first.
  constexpr int gas_count() const { return has_energy() ? state::energy + 1 : +state::energy; }
  constexpr int face_field() const { return gas_count(); }
  constexpr int first_scalar() const { return gas_count() + (magnetic ? 3 : 0); }
  constexpr bool is_energy(int field) const { return has_energy() && field == state::energy; }
  constexpr bool is_face(int field) const {
    return field >= face_field() && field < first_scalar();
  }
  constexpr int count() const { return first_scalar() + scalars; }
};

}  // namespace lodestone::mhd::detail
