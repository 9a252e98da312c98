#pragma once

#include <lodestone/aero.hpp>
#include <vector>

#include "support/catch.hpp"

namespace test {

/// A silent run on this rank alone.
inline std::unique_ptr<lodestone::Simulation> simulate(const std::string& toml,
                                                       const lodestone::SolverFactory& solver) {
  return std::make_unique<lodestone::Simulation>(
      lodestone::Input::from_text("output.enabled = false\n" + toml), solver,
      lodestone::RunOptions{.communicator = MPI_COMM_SELF, .log = nullptr});
}

/// One field over `range`, with x fastest.
inline std::vector<double> on_host(const lodestone::Fields& fields, int field,
                                   const lodestone::Range& range) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), fields.view(field));
  const lodestone::Range shifted = range.shifted(lodestone::Index{} - fields.range().begin);
  std::vector<double> values;
  for (int z = shifted.begin.z; z < shifted.end.z; ++z) {
    for (int y = shifted.begin.y; y < shifted.end.y; ++y) {
      for (int x = shifted.begin.x; x < shifted.end.x; ++x) {
        values.push_back(host(z, y, x));
      }
    }
  }
  return values;
}

/// Sixth-order central differences.
template <class Function>
auto derivative(const Function& function, lodestone::Vec3 at, int axis) {
  constexpr double h = 5e-3;
  const auto across = [&](double steps) {
    lodestone::Vec3 step;
    step[axis] = steps * h;
    return function(at + step) - function(at - step);
  };
  return 1 / (60 * h) * (45.0 * across(1) - 9.0 * across(2) + across(3));
}

}  // namespace test
