#pragma once

// The arithmetic that is the same on every back end, for single numbers and Packs alike.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <type_traits>

#include "lodestone/detail/vectors.hpp"

/// For functions in the inner loops, which are slow unless fused into their kernel.
#define LODESTONE_INLINE KOKKOS_INLINE_FUNCTION __attribute__((always_inline))

namespace lodestone::simd {

/// The doubles in a Pack.
inline constexpr int width = LODESTONE_VECTOR_WIDTH;

/// Whether the lanes of a Pack, or a single number, have 32 bits.
template <class Real>
inline constexpr bool is_narrow = [] {
  if constexpr (std::is_arithmetic_v<Real>) {
    return sizeof(Real) == sizeof(float);
  } else {
    return sizeof(Real{}[0]) == sizeof(float);
  }
}();

/// `value` in every lane.
template <class Real>
LODESTONE_INLINE Real splat(double value) {
  return static_cast<std::conditional_t<is_narrow<Real>, float, double>>(value) - Real{};
}

/// A threshold that depends on the precision.
template <class Real>
LODESTONE_INLINE Real splat(double in_64_bits, double in_32_bits) {
  return splat<Real>(is_narrow<Real> ? in_32_bits : in_64_bits);
}

template <class Real>
LODESTONE_INLINE Real min(Real a, Real b) {
  return a < b ? a : b;
}

template <class Real>
LODESTONE_INLINE Real max(Real a, Real b) {
  return a > b ? a : b;
}

LODESTONE_INLINE bool any(bool condition) { return condition; }
LODESTONE_INLINE int count_true(bool condition) { return condition ? 1 : 0; }
LODESTONE_INLINE double abs(double x) { return std::fabs(x); }
LODESTONE_INLINE double exp(double x) { return std::exp(x); }
LODESTONE_INLINE float exp(float x) { return expf(x); }
LODESTONE_INLINE double log(double x) { return std::log(x); }

/// The whole part of a number from 0 to 2^31.
LODESTONE_INLINE double whole_part(double x) { return static_cast<int>(x); }

/// The element at a position that is a whole number.
LODESTONE_INLINE double gather(const double* table, double position) {
  return table[static_cast<int>(position)];
}

}  // namespace lodestone::simd
