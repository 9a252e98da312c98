#pragma once

// The one place that asks which back end Kokkos has, and which version it is. A back end's header
// defines the Packs and their arithmetic, the teams that share scratch memory, and device memory.

#include <Kokkos_Core.hpp>
#include <cstdint>

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION < 40001
#error "On CUDA, Lodestone needs Kokkos 4.0.01 or later"
#elif defined(KOKKOS_ENABLE_CUDA)
#include "lodestone/detail/cuda_backend.hpp"
#elif !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL) &&           \
    !defined(KOKKOS_ENABLE_OPENMPTARGET) && !defined(KOKKOS_ENABLE_OPENACC) && \
    !defined(KOKKOS_ENABLE_THREADS) && !defined(KOKKOS_ENABLE_HPX)
#include "lodestone/detail/cpu_backend.hpp"
#else
#error "Lodestone has not been ported to this back end: use Kokkos with Serial, OpenMP or CUDA"
#endif

namespace lodestone {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;

/// A Kokkos policy for `count` items. It passes the functor as a kernel argument: the default route
/// through constant memory makes each launch wait for the one before.
template <class... Properties>
auto flat_policy(std::int64_t count) {
  using Policy =
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, Properties...>;
  return Kokkos::Experimental::require(Policy(0, count),
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

namespace detail {

/// A Kokkos reduction functor from `item(n) -> T` and `combine(T, T) -> T`.
template <class T, class Item, class Combine>
struct Reducer {
  using value_type = T;
  T identity;
  Item item;
  Combine combine;

  KOKKOS_FUNCTION void operator()(std::int64_t n, T& total) const {
    total = combine(total, item(n));
  }
  KOKKOS_FUNCTION void init(T& total) const { total = identity; }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile T& total, const volatile T& part) const {
    const_cast<T&>(total) = combine(const_cast<T&>(total), const_cast<const T&>(part));
  }
#else
  KOKKOS_FUNCTION void join(T& total, const T& part) const { total = combine(total, part); }
#endif
};

}  // namespace detail
}  // namespace lodestone
