#pragma once

#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The inverse of the longest step that follows a FormulaSource on this rank. It comes from the
/// source's size, and from how it responds to each cell's state. `each_cell`, if there is one, is
/// raised to the rate of each cell.
template <class Real>
double highest_source_rate(const Workspace& work, const DevicePtr<Source>& source,
                           const BasicFields<Real>& u, double time, Values each_cell);

}  // namespace lodestone::mhd::detail
