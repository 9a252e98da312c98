#pragma once

#include "dynamics/work.hpp"

namespace lodestone::cloud::detail {

/// Sets the state to the base state, with the bubble.
void start_case(const Settings& settings, const BaseLevel* base, Domain& domain);

}  // namespace lodestone::cloud::detail
