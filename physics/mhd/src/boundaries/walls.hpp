#pragma once

// The boundaries whose ghost cells follow from the cells inside.

#include "lodestone/mhd/detail/axis_table.hpp"
#include "scheme/sweep_arrays.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// Completes what the core's boundary has filled in.
template <class Real>
void complete_wall(WallKind kind, const Wall& wall, const Layout& layout,
                   const BasicFields<Real>& u);

/// Beyond the axis of a mesh whose azimuth, the axis `round`, is collapsed.
template <class Real>
void fill_axisymmetric_ghosts(const Wall& wall, int round, const Layout& layout,
                              const BasicFields<Real>& u);

/// The centre of a cell, or of the cell that a ghost copies. What depends on the position is taken
/// there, so that a copy of gas in balance is in balance too.
double source_centre(const Settings& settings, const Mesh& mesh, int axis, int index);
AxisTable source_centres(const Settings& settings, const Domain& domain);

/// The walls of the mesh that are perfect conductors.
ChosenWalls find_conductors(const Settings& settings);

}  // namespace lodestone::mhd::detail
