#pragma once

#include "lodestone/solver.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {

/// The largest values in the mesh.
struct Extremes {
  double signal_speed;  ///< infinite if any value is not finite
  double diffusion_speed;
  double flow_speed;
  double sound_speed;
  double heating_rate;  ///< over the internal energy
  double density;
};

/// Collective. It also counts the cells outside the gas table.
Extremes find_extremes(const Work& work, const Domain& domain);

/// How far a signal may travel in one step.
double signal_reach(const Settings& settings, const Block& block);

/// The least of the MHD, diffusive and radiative limits; NaN for a state that is not finite.
double stable_step(const Settings& settings, const Block& block, const Extremes& extremes);

/// The passes of diffusion that a step of this length needs.
int diffusion_passes(const Block& block, const Extremes& extremes, double dt);

/// The cell with the fastest signal.
Fault fastest_cell(const Work& work, const Fields& u);

}  // namespace lodestone::solar::detail
