#pragma once

// The back end for NVIDIA GPUs. A Pack is one number, and a team is a block of threads.

#include <cstdint>
#include <memory>
#include <string>

#include "lodestone/detail/numbers.hpp"
#include "lodestone/error.hpp"

/// For a function that a CPU should call, and not copy into its kernel.
#define LODESTONE_APART LODESTONE_INLINE
/// Inlines all that a kernel calls, its lambdas too.
#define LODESTONE_FLATTEN
/// Promises that the turns of the next loop do not depend on each other.
#define LODESTONE_INDEPENDENT

// nvcc reads each file twice: with __CUDA_ARCH__ for the device, and without it for the host.
#ifdef __CUDA_ARCH__
#define LODESTONE_UNROLL _Pragma("unroll")
#define LODESTONE_NO_UNROLL _Pragma("unroll 1")
#define LODESTONE_ON_DEVICE(...) __VA_ARGS__
#define LODESTONE_ON_HOST(...)
#else
#define LODESTONE_UNROLL
#define LODESTONE_NO_UNROLL
#define LODESTONE_ON_DEVICE(...)
#define LODESTONE_ON_HOST(...) __VA_ARGS__
#endif

namespace lodestone {

inline constexpr bool on_gpu = true;
/// Host memory that kernels can read and write.
using PinnedSpace = Kokkos::CudaHostPinnedSpace;

namespace simd {

using Pack = double;
using Mask = bool;
using FloatPack = float;

/// The threads that can pass values to each other without memory.
inline constexpr int warp_size = 32;

LODESTONE_INLINE float abs(float x) { return fabsf(x); }
LODESTONE_INLINE double divide(double a, double b) { return a / b; }

LODESTONE_INLINE double mul_add(double a, double b, double c) {
  LODESTONE_ON_DEVICE(return fma(a, b, c);)
  LODESTONE_ON_HOST(return a * b + c;)
}

LODESTONE_INLINE float mul_add(float a, float b, float c) {
  LODESTONE_ON_DEVICE(return fmaf(a, b, c);)
  LODESTONE_ON_HOST(return a * b + c;)
}

LODESTONE_INLINE float mul_add(double a, float b, float c) {
  return mul_add(static_cast<float>(a), b, c);
}

#ifdef __CUDA_ARCH__

// These refine the hardware's 20-bit estimate to about one unit in the last place. They skip the
// IEEE operations' branch for zero, infinite and subnormal arguments.

LODESTONE_INLINE double reciprocal(double x) {
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = fma(-x, estimate, 1.0);
  return fma(estimate, fma(error, error, error), estimate);
}

LODESTONE_INLINE double inverse_sqrt(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = fma(-x * estimate, estimate, 1.0);
  return fma(estimate * error, fma(error, 0.375, 0.5), estimate);
}

LODESTONE_INLINE double sqrt(double x) { return x * inverse_sqrt(x + 1e-300); }

// In 32 bits they are the hardware's own, good to two units in the last place.

LODESTONE_INLINE float reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

LODESTONE_INLINE float inverse_sqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

LODESTONE_INLINE float sqrt(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

/// For divisors that are infinite, or normal and below 2^126.
LODESTONE_INLINE float divide(float a, float b) { return __fdividef(a, b); }

/// Starts fetching an element that a later step will need. The address need not be valid.
LODESTONE_INLINE void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

#else

LODESTONE_INLINE double reciprocal(double x) { return 1 / x; }
LODESTONE_INLINE double inverse_sqrt(double x) { return 1 / std::sqrt(x); }
LODESTONE_INLINE double sqrt(double x) { return std::sqrt(x); }
LODESTONE_INLINE float reciprocal(float x) { return 1 / x; }
LODESTONE_INLINE float inverse_sqrt(float x) { return 1 / sqrtf(x); }
LODESTONE_INLINE float sqrt(float x) { return sqrtf(x); }
LODESTONE_INLINE float divide(float a, float b) { return a / b; }
LODESTONE_INLINE void prefetch(const void* /*address*/) {}

#endif

/// A GPU hides the latency along a row by itself.
LODESTONE_INLINE void fetch_ahead(const void* /*address*/) {}

/// A GPU is as fast on subnormal numbers as on others.
class FlushSubnormals {};

template <class Real, class Stored>
LODESTONE_INLINE void load_lanes(Real& value, const Stored* address) {
  value = static_cast<Real>(*address);
}

/// Only for a lane that counts.
template <class Stored, class Real>
LODESTONE_INLINE void store(Stored* address, Real value, unsigned /*lanes*/ = 1) {
  *address = static_cast<Stored>(value);
}

template <class Real>
LODESTONE_INLINE void store_first(int /*count*/, Real* address, std::type_identity_t<Real> value) {
  *address = value;
}

template <class Flags>
LODESTONE_INLINE Flags mask_of(unsigned lanes) {
  return lanes != 0;
}

/// The `value` of the thread one place lower in the warp. The first thread gets what the last one
/// gave in the call before, which `memory` keeps.
template <class Real>
LODESTONE_INLINE Real from_lower_lane(Real& memory, Real value, [[maybe_unused]] int warp_lane) {
  const Real before = memory;
  LODESTONE_ON_DEVICE(memory =
                          __shfl_sync(0xffffffff, value, (warp_lane + warp_size - 1) % warp_size);)
  LODESTONE_ON_HOST(memory = value;)
  return warp_lane == 0 ? before : memory;
}

}  // namespace simd

namespace detail {

/// The scratch memory that each of `teams` teams on one multiprocessor can have.
constexpr int scratch_bytes_per_team(int teams) {
#if defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100)
  constexpr int kibibytes = 228;
#elif defined(KOKKOS_ARCH_AMPERE80)
  constexpr int kibibytes = 164;
#elif defined(KOKKOS_ARCH_VOLTA70) || defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_ADA89)
  constexpr int kibibytes = 96;
#else
  constexpr int kibibytes = 64;
#endif
  return 1024 * (kibibytes / teams - 1);  // the driver keeps 1 KiB of each team's
}

/// The multiprocessors.
inline int team_hosts() { return Kokkos::Cuda().cuda_device_prop().multiProcessorCount; }

LODESTONE_INLINE int rank_in_team() {
  LODESTONE_ON_DEVICE(return static_cast<int>(threadIdx.x);)
  LODESTONE_ON_HOST(return 0;)
}

LODESTONE_INLINE void wait_for_team() { LODESTONE_ON_DEVICE(__syncthreads();) }

/// Atomically, in the team's scratch.
LODESTONE_INLINE void add_in_team([[maybe_unused]] int* sum, [[maybe_unused]] int term) {
  LODESTONE_ON_DEVICE(atomicAdd_block(sum, term);)
}

inline void check_cuda(cudaError_t error, const std::string& action) {
  if (error != cudaSuccess) {
    throw RunError("cannot " + action + ": " + cudaGetErrorString(error));
  }
}

template <int Threads, int Teams, class Kernel>
__global__ __launch_bounds__(Threads, Teams) void run_team(const __grid_constant__ Kernel kernel,
                                                           int first_group) {
  extern __shared__ double team_scratch[];
  kernel(static_cast<int>(blockIdx.x), first_group + static_cast<int>(blockIdx.y), team_scratch);
}

/// Calls `kernel(team, group, scratch)` on every thread of `count` teams in each of `groups`.
/// `Teams` fit on a multiprocessor. Kokkos' own teams cannot have more than 48 KiB of scratch.
template <int Threads, int Teams, int ScratchBytes, class Kernel>
void launch_teams(const char* label, int count, int groups, const Kernel& kernel) {
  [[maybe_unused]] static const bool reserved = [] {
    check_cuda(cudaFuncSetAttribute(run_team<Threads, Teams, Kernel>,
                                    cudaFuncAttributeMaxDynamicSharedMemorySize, ScratchBytes),
               "reserve shared memory; build Kokkos for this GPU's architecture");
    return true;
  }();
  std::uint64_t event = 0;
  if (Kokkos::Tools::profileLibraryLoaded()) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(Kokkos::Cuda()),
                                    &event);
  }
  constexpr int most_groups = 65535;
  for (int first = 0; first < groups; first += most_groups) {
    const dim3 grid(count, std::min(groups - first, most_groups));
    run_team<Threads, Teams>
        <<<grid, Threads, ScratchBytes, Kokkos::Cuda().cuda_stream()>>>(kernel, first);
  }
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    check_cuda(error, std::string("launch ") + label);
  }
  if (Kokkos::Tools::profileLibraryLoaded()) {
    Kokkos::Tools::endParallelFor(event);
  }
}

inline int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

/// The bytes that are free.
inline double gpu_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return static_cast<double>(free);
}

/// Device memory that MPI can share between processes. Kokkos may take its own from
/// cudaMallocAsync, whose memory CUDA's IPC handles, and so several MPI libraries, cannot export.
inline std::shared_ptr<double> allocate_for_mpi(const char* label, std::size_t count) {
  double* memory = nullptr;
  check_cuda(
      cudaMalloc(&memory, count * sizeof(double)),
      "allocate " + std::to_string(count * sizeof(double)) + " bytes on the GPU for " + label);
  return {memory, [](double* owned) { cudaFree(owned); }};
}

}  // namespace detail
}  // namespace lodestone
