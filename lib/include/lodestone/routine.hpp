#pragma once

#include <Kokkos_Core.hpp>

namespace lodestone {

/// Names a part of the step for profilers, until it goes out of scope.
class Routine {
 public:
  explicit Routine(const char* name) { Kokkos::Profiling::pushRegion(name); }
  ~Routine() { Kokkos::Profiling::popRegion(); }
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;
};

}  // namespace lodestone
