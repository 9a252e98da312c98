#pragma once

// The back end for Serial and OpenMP. A Pack is a SIMD vector, and a team is one thread.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lodestone/detail/cpu_pack_math.hpp"
#include "lodestone/detail/cpu_packs.hpp"

/// For a function that a CPU should call, and not copy into its kernel.
#define LODESTONE_APART __attribute__((noinline))
/// Inlines all that a kernel calls, its lambdas too.
#define LODESTONE_FLATTEN __attribute__((flatten))
#define LODESTONE_NO_UNROLL

// LODESTONE_INDEPENDENT promises that the turns of the next loop do not depend on each other.
#if defined(__clang__)
#define LODESTONE_UNROLL _Pragma("unroll")
#define LODESTONE_INDEPENDENT
#else
#define LODESTONE_UNROLL _Pragma("GCC unroll 16")
#define LODESTONE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace lodestone {

inline constexpr bool on_gpu = false;
/// Host memory that kernels can read and write.
using PinnedSpace = Kokkos::HostSpace;

static_assert(
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible,
    "Lodestone runs on the Serial, OpenMP and CUDA back ends");

namespace simd {

/// Threads pass values to each other only through memory.
inline constexpr int warp_size = 1;

/// Starts fetching an element that a later step will need. The address need not be valid.
LODESTONE_INLINE void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

/// Prefetches further along a row, since the processor cannot follow dozens of streams by itself.
LODESTONE_INLINE void fetch_ahead(const void* address) {
  constexpr int bytes = 512;
  __builtin_prefetch(static_cast<const char*>(address) + bytes, 0, 3);  // into the nearest cache
}

}  // namespace simd

namespace detail {

/// Scratch is ordinary memory, which has no limit.
constexpr int scratch_bytes_per_team(int /*teams*/) { return 1 << 30; }

/// The threads.
inline int team_hosts() { return Kokkos::DefaultExecutionSpace().concurrency(); }

LODESTONE_INLINE int rank_in_team() { return 0; }
LODESTONE_INLINE void wait_for_team() {}
LODESTONE_INLINE void add_in_team(int* sum, int term) { *sum += term; }

/// This thread's scratch, which starts on a cache line and has a spare one at each end.
inline void* scratch_of_thread(std::size_t bytes) {
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  thread_local std::vector<Line> lines;
  lines.resize(std::max(lines.size(), bytes / sizeof(Line) + 3));
  return lines.data() + 1;
}

/// Calls `kernel(team, group, scratch)` for each of `count` teams in each of `groups`.
template <int Threads, int Teams, int ScratchBytes, class Kernel>
void launch_teams(const char* label, int count, int groups, const Kernel& kernel) {
  const int teams = count * groups;
  Kokkos::parallel_for(label, Kokkos::RangePolicy<>(0, teams), [&](int n) {
    kernel(n % count, n / count, scratch_of_thread(ScratchBytes));
  });
}

inline int gpu_count() { return 0; }
inline double gpu_memory() { return 0; }

inline std::shared_ptr<double> allocate_for_mpi(const char* label, std::size_t count) {
  const auto view = std::make_shared<Kokkos::View<double*>>(std::string(label), count);
  return {view, view->data()};
}

}  // namespace detail
}  // namespace lodestone
