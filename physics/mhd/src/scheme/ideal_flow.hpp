#pragma once

#include <optional>

#include "boundaries/wall_edges.hpp"
#include "scheme/sweep.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The part of a stage that every run has: ideal flow, and the transport of the magnetic field.
template <class Real>
class IdealFlow {
 public:
  explicit IdealFlow(Workspace& work);

  static double bytes(const Settings& settings, const Block& block);

  /// Sweeps a box of cells whose ghosts are filled.
  void sweep(const Stage<Real>& stage, const Range& cells) const;
  /// Collective, once all cells are swept. Joins the fluxes across the axis, a shear or levels, and
  /// moves the field if the sweep could not.
  void finish(const Stage<Real>& stage) const;

 private:
  Workspace* work_;
  Fields uct_weights_;
  std::optional<WallEdges> wall_edges_;
};

}  // namespace lodestone::mhd::detail
