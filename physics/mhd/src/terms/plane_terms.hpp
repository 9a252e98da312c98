#pragma once

#include <optional>

#include "discs/bodies.hpp"
#include "discs/cartesian_frame.hpp"
#include "scheme/sweep.hpp"

namespace lodestone::mhd::detail {

/// The acceleration that the bodies give each cell, along the axes of the mesh.
struct BodyAcceleration {
  CellFrames frames;
  BodyPull pull;

  LODESTONE_INLINE Triple<Pack> operator()(Index at) const {
    const CartesianFrame<Pack> frame = frames.at<Pack>(at);
    return frame.along_axes(pull(frame.position()));
  }
};

/// In two dimensions and without a field, a term's own pass through memory would cost as much as
/// the sweep. So the terms of a disc leave here what the sweep needs to add them itself.
struct PlaneTerms {
  Values viscosity;        ///< with one layer of ghosts
  ChosenWalls free_walls;  ///< which take no shear stress
  Values potential;        ///< the same
  Triple<bool> pulls{};    ///< the axes along which that acts
  std::optional<BodyAcceleration> bodies;
};

/// Whether a run's scheme has that sweep. A stage that falls back to first order takes another.
bool has_plane_sweep(const Settings& settings);
void sweep_plane(const SweepTask<double>& task, const PlaneTerms& terms);

}  // namespace lodestone::mhd::detail
