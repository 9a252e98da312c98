#pragma once

#include <vector>

#include "lodestone/input.hpp"

namespace lodestone {

/// One stage of a strong-stability-preserving Runge-Kutta step from u0:
/// u <- u0 + weight (u - u0 + dt L(u, t + start dt)), beginning with u = u0.
struct RungeKuttaStage {
  double weight;
  double start;
};

/// The stages that `time.integrator` names.
inline std::vector<RungeKuttaStage> read_integrator(const Input& input) {
  return input.section("time").choose<std::vector<RungeKuttaStage>>(
      "integrator", {{"rk2", {{1, 0}, {0.5, 1}}}, {"rk3", {{1, 0}, {0.25, 1}, {2.0 / 3, 0.5}}}},
      "rk2");
}

}  // namespace lodestone
