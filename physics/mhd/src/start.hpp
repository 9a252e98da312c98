#pragma once

#include "lodestone/domain.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// Collective. Fills `primitives`, ghosts included, from the problem. Throws an InputError that
/// names a cell if they cannot be run.
void sample_problem(const Settings& settings, Domain& domain, const Fields& primitives);

/// Collective. Sets the domain's state from the problem.
void start_problem(const Settings& settings, Domain& domain);

}  // namespace lodestone::mhd::detail
