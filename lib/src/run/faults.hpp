#pragma once

#include <optional>
#include <string>

#include "lodestone/solver.hpp"

namespace lodestone::detail {

/// The first value of this rank's state that is NaN or infinite.
std::optional<Fault> find_non_finite(const Domain& domain);

/// Collective. The worst fault over all ranks, with its cell and position; empty if none is found.
std::string locate_fault(const Domain& domain, const Solver& solver);

}  // namespace lodestone::detail
