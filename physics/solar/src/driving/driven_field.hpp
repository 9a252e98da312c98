#pragma once

#include "driving/driver.hpp"
#include "plane_transform.hpp"

namespace lodestone::solar::detail {

/// Lets a driven bottom change the field only by the curl of an electric field, which the central
/// differences keep free of divergence. The electric field is horizontal, and fades over the lowest
/// few layers. It brings B_z of the first layer to its map. Without that map, B_z takes the flux
/// that the other maps carry in. Every call is collective.
class DrivenField {
 public:
  DrivenField(const Settings& settings, const Domain& domain);

  static double bytes(const Block& block) { return PlaneTransform::bytes(block, 2); }

  /// Adds to a first state the potential field that gives its first layer the map's B_z.
  void start(const Domain& domain, const DrivenValues& maps);

  /// Notes the divergence before a step. The ghosts of the field must be filled, here and below.
  void begin_step(const Fields& u) const;

  /// Lets the maps' electric field act over a stage, at the wall.
  void apply_electric_field(const Fields& u, const DrivenValues& maps, double dt) const;

  /// Gives the first layers on a wall the maps' horizontal field. Its ghosts must be filled again.
  void apply_wall_field(const Fields& u, const DrivenValues& maps) const;

  /// Notes the flux that has come in, before the diffusion. If the divergence that this makes were
  /// taken for flux too, it would undo the diffusion, and noise would grow.
  void note_inflow(const Fields& u) const;

  void end_step(const Fields& u, const DrivenValues& maps);

 private:
  Block block_;
  bool has_map_;
  bool potential_top_;
  Communicator column_;
  /// Plane 0 holds the divergence that the step made in the first layer and in the second. Plane 1
  /// holds the change that B_z of the first layer needs.
  SharedFields sources_;
  PlaneTransform transform_;
};

}  // namespace lodestone::solar::detail
