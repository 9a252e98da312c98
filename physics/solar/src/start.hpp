#pragma once

#include "settings.hpp"

namespace lodestone::solar::detail {

/// Sets the state from the problem and the additions.
void start_problem(const Settings& settings, Domain& domain);

}  // namespace lodestone::solar::detail
