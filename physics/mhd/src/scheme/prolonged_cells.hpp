#pragma once

// Interpolating the momentum, the field and the total energy each by itself can leave a child cell
// without heat, where the gas is cold for its speed or its field. The children of such a cell all
// take their parent's velocity, and one internal energy.

#include "cell.hpp"

namespace lodestone::mhd::detail {

/// Ghosts take their parent's internal energy.
template <class Real>
void mend_ghosts(const Prolonged& cells, const Metric& metric, const Layout& layout,
                 const BasicFields<Real>& u);

/// New blocks keep their parent's total energy, unless the children's field would take nearly all
/// of the heat. Returns the energy that this rank has added for that.
double mend_new_cells(const Prolonged& cells, const Metric& metric, const Layout& layout,
                      const Fields& u);

}  // namespace lodestone::mhd::detail
