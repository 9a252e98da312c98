#pragma once

// Elementary functions and table look-ups for the Packs of a CPU. Each lane takes the same
// arithmetic, so a result does not depend on the lane that computed it.

#include <cstdint>

#include "lodestone/detail/cpu_packs.hpp"

namespace lodestone::simd {

using Positions = int __attribute__((vector_size(width * sizeof(int))));
using Bits = std::uint64_t __attribute__((vector_size(width * sizeof(double))));

inline constexpr double ln2_high = 0x1.62e42fee00000p-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// c0 + c1 x + c2 x^2 + ...
template <class... Higher>
LODESTONE_INLINE Pack polynomial(Pack x, double lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat<Pack>(lowest);
  } else {
    return mul_add(polynomial(x, higher...), x, splat<Pack>(lowest));
  }
}

/// For |x| < 700, to a few units in the last place.
LODESTONE_INLINE Pack exp(Pack x) {
  constexpr double rounder = 0x1.8p52;  // adding it leaves the nearest integer in the low bits
  const Pack shifted = mul_add(0x1.71547652b82fep0, x, splat<Pack>(rounder));
  const Pack power = shifted - rounder;
  const Pack r = mul_add(-ln2_low, power, mul_add(-ln2_high, power, x));
  const Pack r2 = r * r;
  const Pack even = polynomial(r2, 1.0, 1 / 2.0, 1 / 24.0, 1 / 720.0, 1 / 40320.0, 1 / 3628800.0,
                               1 / 479001600.0);
  const Pack odd =
      polynomial(r2, 1.0, 1 / 6.0, 1 / 120.0, 1 / 5040.0, 1 / 362880.0, 1 / 39916800.0);
  return mul_add(odd, r, even) *
         reinterpret_cast<Pack>((reinterpret_cast<Bits>(shifted) + 1023) << 52);
}

/// For |x| < 85, to a few units in the last place.
LODESTONE_INLINE FloatPack exp(FloatPack x) {
  using FloatBits = std::uint32_t __attribute__((vector_size(sizeof(FloatPack))));
  constexpr float rounder = 0x1.8p23F;
  const FloatPack shifted = mul_add(0x1.715476p0, x, splat<FloatPack>(rounder));
  const FloatPack power = shifted - rounder;
  const FloatPack r = mul_add(-0x1.7f7d1cp-20, power, mul_add(-0x1.62e4p-1, power, x));
  auto series = splat<FloatPack>(1 / 720.0);
  for (const double term : {1 / 120.0, 1 / 24.0, 1 / 6.0, 0.5, 1.0, 1.0}) {
    series = mul_add(series, r, splat<FloatPack>(term));
  }
  return series * reinterpret_cast<FloatPack>((reinterpret_cast<FloatBits>(shifted) + 127) << 23);
}

/// For positive normal numbers, to a few units in the last place. Others give finite nonsense.
LODESTONE_INLINE Pack log(Pack x) {
  constexpr std::uint64_t one = 0x3ff0000000000000;
  constexpr std::uint64_t root_half = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t two_to_52 = 0x4330000000000000;
  const Bits moved = reinterpret_cast<Bits>(x) + (one - root_half);
  const Pack power = reinterpret_cast<Pack>((moved >> 52) | two_to_52) - (0x1p52 + 1023);
  const Pack mantissa = reinterpret_cast<Pack>((moved & 0x000fffffffffffff) + root_half);
  const Pack s = (mantissa - 1.0) / (mantissa + 1.0);
  const Pack s2 = s * s;
  const Pack s4 = s2 * s2;
  const Pack series = mul_add(polynomial(s4, 2 / 3.0, 2 / 7.0, 2 / 11.0, 2 / 15.0, 2 / 19.0), s2,
                              polynomial(s4, 2.0, 2 / 5.0, 2 / 9.0, 2 / 13.0, 2 / 17.0));
  return mul_add(ln2_high, power, mul_add(series, s, ln2_low * power));
}

LODESTONE_INLINE Pack whole_part(Pack x) {
  return __builtin_convertvector(__builtin_convertvector(x, Positions), Pack);
}

template <int... Lane>
LODESTONE_INLINE Pack gather(const double* table, Positions at,
                             std::integer_sequence<int, Lane...> /*all*/) {
  return Pack{table[at[Lane]]...};
}

LODESTONE_INLINE Pack gather(const double* table, Pack position) {
  return gather(table, __builtin_convertvector(position, Positions),
                std::make_integer_sequence<int, width>{});
}

LODESTONE_INLINE int count_true(Mask mask) {
  int count = 0;
  for (int lane = 0; lane < width; ++lane) {
    count += mask[lane] != 0 ? 1 : 0;
  }
  return count;
}

}  // namespace lodestone::simd
