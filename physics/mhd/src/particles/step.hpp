#pragma once

#include "lodestone/particles.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// A step that the gas has just taken, and that the particles now take. All states have their
/// ghosts.
template <class Real>
struct ParticleStep {
  /// The gas at the start. With orbital advection its rings have slid to where they are at the end,
  /// so that both states show the same gas in each cell.
  BasicFields<Real> before;
  BasicFields<Real> after;
  double time;  ///< at the start
  double dt;
  double direction;  ///< of orbital advection; 0 without it

  /// The time at which the mesh shows the middle of the step.
  double middle() const { return time + (direction != 0 ? 1 : 0.5) * dt; }
};

/// Of the shearing ends at one time.
inline Slide slide_at(Workspace& work, double time) {
  const ShearingEnds& ends = work.boundaries.shear();
  const Mesh& mesh = work.settings.mesh;
  return {ends.slid_share(time) * (mesh.upper.y - mesh.lower.y), ends.slip_speed()};
}

/// The cell of the mesh that is nearest to a ghost beyond a wall, or else `at` itself.
LODESTONE_INLINE Index inside_walls(const Metric& metric, Index at) {
  return metric.placement(at).between_walls.nearest(at);
}

}  // namespace lodestone::mhd::detail
