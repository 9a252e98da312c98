#pragma once

// Slides each ring of cells along the azimuth: whole cells by copying, and the rest of the way by
// moving the part of each cell's profile that crosses its face (Mignone et al. 2012).

#include "lodestone/rings.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The cells beyond a ring's whole shift that a slide reads.
inline constexpr int shift_stencil = 4;

/// Sets the cells of `out` to those of `in`, as they lie after `dt`. If `in` has only one field,
/// that is a density.
template <class Real>
void slide_cells(const Workspace& work, const RingFields<Real>& in, const BasicFields<Real>& out,
                 double dt);

/// Sets the electric field whose curl slides and shears the magnetic field, times `dt`. The edges
/// along the azimuth have none, and are left alone.
template <class Real>
void find_sliding_emfs(const Workspace& work, const RingFields<Real>& in, Values edges, double dt);

/// Sets the faces of `out` to those of `in`, less the curl of that field.
template <class Real>
void slide_faces(const Workspace& work, const BasicFields<Real>& in, const BasicFields<Real>& out,
                 Values edges);

}  // namespace lodestone::mhd::detail
