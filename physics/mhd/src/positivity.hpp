#pragma once

#include "cell.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::mhd::detail {

inline const std::string first_order_counter = "first_order_cells";
inline const std::string floor_counter = "floored_cells";

/// Collective. Where a finished stage has left a cell without positive density and internal energy,
/// does it again with first-order fluxes on that cell's faces, which conserves. An energy that is
/// still negative is then raised to a floor, which does not. Returns false if even that fails.
/// `redo` repeats the stage that wrote `u`, for the cells that `marks` marks.
template <class Real>
bool restore_positivity(const BasicFields<Real>& u, bool magnetic,
                        const std::function<void()>& redo, const BasicFields<Real>& marks,
                        Domain& domain, Counters& counters);

/// Collective. The floor alone.
template <class Real>
bool floor_energy(const BasicFields<Real>& u, bool magnetic, const Domain& domain,
                  Counters& counters);

}  // namespace lodestone::mhd::detail
