#pragma once

// The drag between dust and gas. With ε the dust's mass over the gas's, their relative velocity
// decays at the rate (1 + ε) / t_s. Each grain takes the exact solution of that, under the forces
// of the step, and the gas takes back just what the grains gain. Since ε is interpolated with the
// same weights as the gas, no mode can grow, however short t_s and however dense a clump.
// Several kinds take their turns, each with the others' drag among the forces on the gas.

#include "particles/orbits.hpp"

namespace lodestone::mhd::detail {

/// What one kind of dust reads, with a layer of ghosts.
struct DragFields {
  /// The gas's velocity, at the moment in the step that the drag sees. Then the slack: a grain's
  /// lag behind the gas, over the velocity that it gains.
  Values gas;
  Values lateness;  ///< that moment, from 1/2 for weak drag to 1 for stiff drag

  static constexpr int slack = 3;
  static constexpr int in_gas = 4;
};

/// For one kind of dust: sets those fields, and returns the highest speed of this rank's gas.
/// `density` has one layer of ghosts, or is empty if the gas does not feel the kind. Unless
/// `loading` is empty, it gets the share of the gas's momentum that the kind would take in a step.
template <class Real>
double weigh_drag(const Workspace& work, const ParticleStep<Real>& step, DeviceRef<Dust> dust,
                  Values density, DragFields fields, Values loading);

/// What grains give to the gas: momentum, and energy unless the gas is isothermal.
using Feedback = Deposit<4>;

/// The kick, and the second half of the drift. `feedback` is null if the gas does not feel the
/// kind.
void drag_grains(const Workspace& work, const ParticleGrid& grid, const Kick& kick,
                 DragFields fields, const Feedback* feedback, double slip_speed,
                 const Particles& grains);

}  // namespace lodestone::mhd::detail
