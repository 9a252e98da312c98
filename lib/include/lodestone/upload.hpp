#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

namespace lodestone {

/// Copies values from the host into device memory of the same size.
template <class T>
void upload(const std::vector<T>& values, const Kokkos::View<T*>& device) {
  // As bytes, so that Kokkos's copy is compiled once for all types.
  using To = Kokkos::View<char*, Kokkos::MemoryUnmanaged>;
  using From = Kokkos::View<const char*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  Kokkos::deep_copy(To(reinterpret_cast<char*>(device.data()), device.size() * sizeof(T)),
                    From(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
}

/// A new copy of them in device memory.
template <class T>
Kokkos::View<T*> upload(const std::string& label, const std::vector<T>& values) {
  const Kokkos::View<T*> device(Kokkos::view_alloc(label, Kokkos::WithoutInitializing),
                                values.size());
  upload(values, device);
  return device;
}

}  // namespace lodestone
