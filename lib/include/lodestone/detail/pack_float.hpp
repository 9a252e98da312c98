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

LODESTONE_INLINE float abs(float x) { return fabsf(x); }
LODESTONE_INLINE float mul_add(float a, float b, float c) { return fmaf(a, b, c); }

/// To two units in the last place, for divisors that are normal numbers below 2^126.
LODESTONE_INLINE float divide(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

#else

using FloatPack = float __attribute__((vector_size(sizeof(Pack))));

LODESTONE_INLINE FloatPack abs(FloatPack x) {
  return reinterpret_cast<FloatPack>(reinterpret_cast<decltype(x < FloatPack{})>(x) & 0x7fffffff);
}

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

LODESTONE_INLINE Pack divide(Pack a, Pack b) { return a * reciprocal(b); }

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

/// Stores whole packs.
struct AllLanes {
  template <class Real>
  LODESTONE_INLINE void store(Real* address, PackOf<Real> value) const {
    if constexpr (width_of<Real> == 1) {
      *address = value;
    } else {
      // Unlike memcpy, a typed store tells the compiler that no pointer or stride has changed.
      struct __attribute__((packed)) Unaligned {
        PackOf<Real> value;
      };
      reinterpret_cast<Unaligned*>(address)->value = value;
    }
  }
};

/// Stores `count` lanes from `first` on, fewer than a whole pack, and touches no other memory.
struct SomeLanes {
  int first;
  int count;

  template <class Real>
  LODESTONE_INLINE void store(Real* address, PackOf<Real> value) const {
    const Real* lanes = reinterpret_cast<const Real*>(&value);
    int lane = first;
    LODESTONE_UNROLL
    for (int run = width_of<Real> / 2; run > 0; run /= 2) {
      if ((count & run) != 0) {
        std::memcpy(address + lane, lanes + lane, run * sizeof(Real));
        lane += run;
      }
    }
  }
};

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
