#pragma once

#include <vector>

#include "boundaries/boundaries.hpp"
#include "scheme/geometry.hpp"
#include "scheme/sweep_arrays.hpp"
#include "scheme/thermodynamics.hpp"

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

  /// Collective. Fills the ghosts of `u`, and asks a gas module about all cells.
  template <class Real>
  void fill_ghosts(const BasicFields<Real>& u, double time) {
    boundaries.fill_ghosts(u, time);
    tabulate(settings.gas_law(), u, geometry.lattice.places(Place::cell, {3, 3, 3}), gas.table);
  }

  /// Sets the energy that goes with the other fields, if the gas is isothermal.
  template <class Real>
  void set_isothermal_energy(const BasicFields<Real>& u) const;

  const Settings& settings;
  Domain& domain;
  MeshSums sums;
  Boundaries boundaries;  ///< early, so that the memory it borrows is free again for the rest
  MeshGeometry geometry;
  Thermodynamics gas;
  FluxCorrection levels;
  SweepArrays arrays;
  double orbit_direction = 0;  ///< of the rings that slide: 1, -1, or 0 if none do
};

}  // namespace lodestone::mhd::detail
