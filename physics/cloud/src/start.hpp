#pragma once

#include "dynamics/work.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::cloud::detail {

/// Sets the state to the base state, with the bubble.
void start_case(const Settings& settings, const BaseLevel* base, Domain& domain);

/// For Solver::settable_fields. The potential temperature stands in the place of the density,
/// unless a prescribed lift leaves only the water free.
std::vector<SettableField> settable_air(const Settings& settings);

/// For Solver::conserve. As in a bubble, the density gives way, and the pressure and the wind stay.
void conserve_air(Domain& domain, const Fields& values);

}  // namespace lodestone::cloud::detail
