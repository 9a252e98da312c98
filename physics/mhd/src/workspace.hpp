#pragma once

#include <vector>

#include "boundaries/boundaries.hpp"
#include "scheme/geometry.hpp"
#include "scheme/sweep_arrays.hpp"
#include "scheme/thermodynamics.hpp"
#include "terms/plane_terms.hpp"

namespace lodestone::mhd::detail {

/// What all parts of the stepper share. It outlives them.
class Workspace {
  std::vector<Fields> storage_;

 public:
  /// Collective.
  Workspace(const Settings& run_settings, Domain& run_domain);

  static double bytes(const Settings& settings, const Block& block);

  /// Fields of zeros with the layout of the state, which live as long as the workspace.
  Values allocate(const std::string& label, int count);
  /// Has the sweep store the mass flux across `axis`, unless that is collapsed.
  void ask_for_mass_flux(int axis);
  /// The same for the work of a potential, which a gas without energy does not need.
  void ask_for_work_flux(int axis);

  /// Collective. Fills the ghosts of `u`, and asks a gas module about all cells.
  template <class Real>
  void fill_ghosts(const BasicFields<Real>& u, double time) {
    boundaries.fill_ghosts(u, time);
    tabulate(settings.gas_law(), u, geometry.lattice.places(Place::cell, {3, 3, 3}), gas.table);
  }

  /// Whether the sweep of this stage adds `plane_terms`.
  template <class Real>
  bool sweeps_plane_terms(const Stage<Real>& stage) const {
    return has_plane_sweep(settings) && !stage.falls_back();
  }

  const Settings& settings;
  Domain& domain;
  MeshSums sums;
  Boundaries boundaries;  ///< early, so that the memory it borrows is free again for the rest
  MeshGeometry geometry;
  Thermodynamics gas;
  FluxCorrection levels;
  SweepArrays arrays;
  PlaneTerms plane_terms;
  Kokkos::View<int> alarm;     ///< set to 1 by a sweep that meets a cell which is not physical
  double orbit_direction = 0;  ///< of the rings that slide: 1, -1, or 0 if none do
};

}  // namespace lodestone::mhd::detail
