#pragma once

#include "lodestone/aero/modules.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::aero::detail {

void add_expressions(Registry<DevicePtr<Expression>>& registry);

std::unique_ptr<Solver> make_coupled_solver(const Input& input, const Modules& modules);

}  // namespace lodestone::aero::detail
