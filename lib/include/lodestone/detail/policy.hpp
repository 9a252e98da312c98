#pragma once

// What every back end gives Kokkos to run a loop.

#include <Kokkos_Core.hpp>
#include <cstdint>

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
