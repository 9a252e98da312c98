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
  Range stiff;  ///< the block's cells in the layers whose heating may be stiff
};

/// Collective. It also counts the cells outside the gas table, and sets held::stiffness.
/// `emission_growth` has no fields without radiation.
Extremes find_extremes(const Settings& settings, const Work& work, const Domain& domain,
                       const Fields& emission_growth);

/// Collective. The fastest signal in the ghost cells of a hot top, or in those of a driven bottom
/// once its maps have `gained` this speed.
double boundary_signal_speed(const Settings& settings, const Work& work, const Domain& domain,
                             double gained);

/// How far a signal may travel in one step.
double signal_reach(const Settings& settings, const Block& block);

/// The least of the MHD and diffusive limits; NaN for a state that is not finite.
double stable_step(const Settings& settings, const Block& block, const Extremes& extremes);

/// The passes of diffusion that a step of this length needs.
int diffusion_passes(const Block& block, const Extremes& extremes, double dt);

/// The cell with the fastest signal.
Fault fastest_cell(const Work& work, const Fields& u);

}  // namespace lodestone::solar::detail
