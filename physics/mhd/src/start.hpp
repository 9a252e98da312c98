#pragma once

#include "lodestone/solver.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// Collective. Fills `primitives`, ghosts included, from the problem. Throws an InputError that
/// names a cell if they cannot be run.
void sample_problem(const Settings& settings, Domain& domain, const Fields& primitives);

/// Collective. Sets the domain's state from the problem.
void start_problem(const Settings& settings, Domain& domain);

/// These two serve Solver::settable_fields and Solver::conserve.
std::vector<SettableField> settable_primitives(const Layout& layout);
void conserve_primitives(const Settings& settings, const Domain& domain, const Fields& values);

}  // namespace lodestone::mhd::detail
