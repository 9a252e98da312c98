#pragma once

// The one place that asks which back end Kokkos has, and which version it is. A back end's header
// defines the Packs and their arithmetic, the launch of a kernel, the teams that share scratch
// memory, and device memory.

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
