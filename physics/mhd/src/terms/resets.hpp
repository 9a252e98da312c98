#pragma once

#include "cell.hpp"
#include "lodestone/domain.hpp"
#include "lodestone/module_list.hpp"

namespace lodestone::mhd::detail {

/// What the resets have added to the whole mesh, in the tallies and in history.csv.
inline const std::string reset_mass = "reset_mass";
inline const std::string reset_energy = "reset_energy";

/// Collective. Lets each reset in turn set the cells that it covers, `dt` after their last change.
/// Returns the mass and the energy that they add.
template <class Real>
std::array<double, 2> apply_resets(const ModuleList<Reset>& resets, const GasLaw& gas_law,
                                   const Domain& domain, const BasicFields<Real>& u, Moment now,
                                   double dt);

}  // namespace lodestone::mhd::detail
