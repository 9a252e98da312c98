#pragma once

#include <vector>

#include "lodestone/backend.hpp"

namespace lodestone::detail {

/// The first `count` elements of device memory.
template <class T>
std::vector<T> copy_to_host(const T* values, std::size_t count) {
  std::vector<T> host(count);
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(host.data(), count),
                    Kokkos::View<const T*>(values, count));
  return host;
}

}  // namespace lodestone::detail
