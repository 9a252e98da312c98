#pragma once

// Include this before a template that calls simd functions on a Dual.

#include "lodestone/range.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::aero::detail {

/// A number with its derivatives in three variables.
struct Dual {
  double value = 0;
  Vec3 slope{};

  Dual() = default;
  constexpr Dual(double number, Vec3 derivatives = {}) : value(number), slope(derivatives) {}

  friend constexpr Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend constexpr Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
  friend constexpr Dual operator*(double a, Dual b) { return {a * b.value, a * b.slope}; }
  friend constexpr Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.value * b.slope + b.value * a.slope};
  }
  friend constexpr bool operator<(Dual a, Dual b) { return a.value < b.value; }
  friend constexpr bool operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend constexpr bool operator>=(Dual a, Dual b) { return a.value >= b.value; }
};

}  // namespace lodestone::aero::detail

namespace lodestone::simd {

constexpr aero::detail::Dual max(aero::detail::Dual a, aero::detail::Dual b) {
  return a < b ? b : a;
}
constexpr aero::detail::Dual min(aero::detail::Dual a, aero::detail::Dual b) {
  return b < a ? b : a;
}
constexpr aero::detail::Dual mul_add(aero::detail::Dual a, aero::detail::Dual b,
                                     aero::detail::Dual c) {
  return a * b + c;
}
LODESTONE_INLINE aero::detail::Dual reciprocal(aero::detail::Dual x) {
  const double inverse = reciprocal(x.value);
  return {inverse, -inverse * inverse * x.slope};
}
LODESTONE_INLINE aero::detail::Dual inverse_sqrt(aero::detail::Dual x) {
  const double inverse = inverse_sqrt(x.value);
  return {inverse, -0.5 * inverse * inverse * inverse * x.slope};
}

}  // namespace lodestone::simd
