#pragma once

#include "boundaries.hpp"

namespace lodestone::solar::detail {

/// Damps div B until its largest value has fallen fivefold, or for `most` iterations. The potential
/// is the last field of the state, and carries over from step to step.
void clean_divergence(Domain& domain, const Boundaries& boundaries, int most);

}  // namespace lodestone::solar::detail
