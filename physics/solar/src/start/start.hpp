#pragma once

#include "lodestone/solver.hpp"
#include "settings.hpp"

namespace lodestone::solar::detail {

struct MeanGas {
  double density;
  double pressure;
  double temperature;
};

/// Collective. The means over a layer of a first state.
MeanGas mean_gas(const Start& start, int level);

/// Sets the state from the problem and the additions.
void start_problem(const Settings& settings, Domain& domain);

/// These two serve Solver::settable_fields and Solver::conserve.
std::vector<SettableField> settable_primitives();
void conserve_primitives(const Block& block, const Fields& values);

}  // namespace lodestone::solar::detail
