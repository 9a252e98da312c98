#pragma once

// The momentum, the field and the total energy pass between levels each by itself. Where the gas is
// cold for its speed or its field, what is left for the heat is then far off, or negative. So the
// internal energy is interpolated too, and the total follows from it.

#include "cell.hpp"

namespace lodestone::mhd::detail {

/// Interpolated ghosts take that internal energy. Restricted ones, whose fluxes the fine side will
/// replace, are only kept positive.
template <class Real>
void mend_ghosts(const LevelCrossing& cells, const Metric& metric, const Layout& layout,
                 const BasicFields<Real>& u);

/// The internal energy, if merging could spoil it; otherwise no fields.
Fields heat_of_cells(const Domain& domain, const Layout& layout);

/// If it `conserves`, new blocks keep their total energy, unless that would change their heat too
/// much: the parent's, or in merged cells `earlier_heat`. Returns the energy that this rank has
/// added for that.
double mend_new_cells(const LevelCrossing& cells, const Fields& earlier_heat, const Domain& domain,
                      const Layout& layout, bool conserves);

}  // namespace lodestone::mhd::detail
