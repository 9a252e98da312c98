#pragma once

// Packs of either precision, for kernels that are templates on it.

#include <type_traits>

#include "lodestone/detail/pack.hpp"

#if defined(__SSE__) && !defined(KOKKOS_ENABLE_CUDA)
#include <xmmintrin.h>
#endif

namespace lodestone::simd {

#ifdef KOKKOS_ENABLE_CUDA

using FloatPack = float;

LODESTONE_INLINE float mul_add(float a, float b, float c) { return fmaf(a, b, c); }

/// To two units in the last place, for divisors that are infinite, or normal and below 2^126.
LODESTONE_INLINE float divide(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

#else

using FloatPack = float __attribute__((vector_size(sizeof(Pack))));

// NOLINTBEGIN(portability-simd-intrinsics)
LODESTONE_INLINE FloatPack mul_add(FloatPack a, FloatPack b, FloatPack c) {
#if defined(__FMA__) && defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#else
  return a * b + c;
#endif
}
// NOLINTEND(portability-simd-intrinsics)

LODESTONE_INLINE FloatPack divide(FloatPack a, FloatPack b) { return a / b; }

#endif

LODESTONE_INLINE Pack divide(Pack a, Pack b) { return a / b; }

template <class Real>
struct PackType {
  using Type = Pack;
};

template <>
struct PackType<float> {
  using Type = FloatPack;
};

template <class Real>
using PackOf = typename PackType<Real>::Type;

template <class Real>
inline constexpr int width_of = sizeof(PackOf<Real>) / sizeof(Real);

template <class Real>
LODESTONE_INLINE PackOf<Real> broadcast(Real value) {
  return value - PackOf<Real>{};
}

template <class Real>
LODESTONE_INLINE PackOf<Real> load_pack(const Real* address) {
  if constexpr (width_of<Real> == 1) {
    return *address;
  } else {
    PackOf<Real> value;
    std::memcpy(&value, address, sizeof value);
    return value;
  }
}

template <class Real>
__attribute__((noinline)) void store_part(int count, Real* address, PackOf<Real> value) {
  std::memcpy(address, &value, count * sizeof(Real));
}

/// Stores the first `count` lanes, at least one, and touches no other memory.
template <class Real>
LODESTONE_INLINE void store_first(int count, Real* address, PackOf<Real> value) {
#if defined(KOKKOS_ENABLE_CUDA)
  static_cast<void>(count);
  *address = value;
#elif defined(__AVX512F__)
  if constexpr (std::is_same_v<Real, float>) {
    _mm512_mask_storeu_ps(address, static_cast<__mmask16>((1U << count) - 1), value);
  } else {
    store(address, value, (1U << count) - 1);
  }
#else
  if (count == width_of<Real>) {
    std::memcpy(address, &value, sizeof value);
  } else {
    store_part(count, address, value);
  }
#endif
}

/// While it lives, an x86 thread takes subnormal numbers as zero. Some processors are a hundred
/// times slower on them, and the tail of a 32-bit wave is full of them.
class FlushSubnormals {
 public:
#if defined(__SSE__) && !defined(KOKKOS_ENABLE_CUDA)
  FlushSubnormals() { _mm_setcsr(before_ | flush_inputs_and_results); }
  ~FlushSubnormals() { _mm_setcsr(before_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  static constexpr unsigned flush_inputs_and_results = 0x8040;
  unsigned before_ = _mm_getcsr();
#endif
};

}  // namespace lodestone::simd
