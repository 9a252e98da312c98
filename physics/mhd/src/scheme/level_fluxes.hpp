#pragma once

// Where a coarse block meets finer ones, a stage first moves it by its own fluxes and electric
// fields. These calls then add what the fine ones differ by. All are collective, and do nothing on
// a mesh of one level.

#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// For the electric fields that the sweep has recorded on the surfaces.
template <class Real>
void correct_field(const Workspace& work, const Stage<Real>& stage);

/// In a strong field: adds the Poynting flux of the corrected edges to the recorded fluxes.
template <class Real>
void record_poynting_flux(const Workspace& work, const Stage<Real>& stage);

/// For the recorded fluxes of the gas. It corrects the stored mass fluxes too.
template <class Real>
void correct_gas(const Workspace& work, const Stage<Real>& stage);

}  // namespace lodestone::mhd::detail
