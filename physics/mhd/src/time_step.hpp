#pragma once

#include <optional>

#include "lodestone/solver.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// Collective. The longest stable step from `u`; NaN if a cell is not physical or `alarm` is set.
template <class Real>
double stable_time_step(const Settings& settings, const Domain& domain, const BasicFields<Real>& u,
                        double time, const Kokkos::View<int>& alarm);

/// The cell of this rank that is not physical, or else the one that allows the shortest step.
Fault limiting_cell(const Settings& settings, const Domain& domain, double time);

}  // namespace lodestone::mhd::detail
