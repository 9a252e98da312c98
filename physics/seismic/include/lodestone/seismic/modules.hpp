#pragma once

#include <memory>

#include "lodestone/registry.hpp"
#include "lodestone/seismic/medium.hpp"

namespace lodestone::seismic {

/// A device module: the shape of a moment rate, a force or a plane wave.
class TimeFunction {
 public:
  KOKKOS_FUNCTION virtual ~TimeFunction() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// A pulse of unit area, at `u` durations after its start, for 0 <= u <= length().
  KOKKOS_FUNCTION virtual double pulse(double u) const = 0;

  /// The durations after which the pulse counts as over.
  KOKKOS_FUNCTION virtual double length() const { return 1; }
};

/// What an input can choose from, with the key that chooses and the section that each module reads.
struct Modules {
  Registry<std::unique_ptr<Medium>> media;           ///< medium.model, [medium]
  Registry<DevicePtr<TimeFunction>> time_functions;  ///< source.time_function, [source]
};

Modules builtin_modules();

}  // namespace lodestone::seismic
