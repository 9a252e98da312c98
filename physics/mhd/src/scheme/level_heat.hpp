#pragma once

// The momentum, the field and the total energy pass between levels each by itself. That can leave a
// cell without heat, where the gas is cold for its speed or its field. The children of such a cell
// all take their parent's velocity, and one internal energy.

#include "cell.hpp"

namespace lodestone::mhd::detail {

/// Interpolated ghosts take their parent's internal energy. Restricted ones, whose fluxes the fine
/// side will replace, are only kept positive.
template <class Real>
void mend_ghosts(const LevelCrossing& cells, const Metric& metric, const Layout& layout,
                 const BasicFields<Real>& u);

/// The internal energy, if merging could lose it; otherwise no fields.
Fields heat_of_cells(const Domain& domain, const Layout& layout);

/// New blocks keep their total energy, unless their field would take nearly all of the heat that
/// they had: the parent's, or in merged cells `earlier_heat`. Returns the energy that this rank has
/// added for that.
double mend_new_cells(const LevelCrossing& cells, const Fields& earlier_heat, const Domain& domain,
                      const Layout& layout);

}  // namespace lodestone::mhd::detail
