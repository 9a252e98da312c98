#pragma once

#include "lodestone/mhd/modules.hpp"
#include "lodestone/module_list.hpp"
#include "terms/rotation.hpp"

namespace lodestone::mhd::detail {

/// The keys of external gravity. Its potential includes the centrifugal one of the frame.
struct GravitySettings {
  GravitySettings(const Input& input, const Modules& modules, const Mesh& mesh,
                  const FrameSettings& frame);

  bool has_potential() const { return !potentials.empty() || spin != 0; }
  /// The potentials that depend on time.
  int count_changing() const;
  ExternalPotential external() const {
    return {potentials.device(), potentials.size(), geometry, spin};
  }

  Geometry geometry;
  ModuleList<Potential> potentials;
  bool well_balanced;
  double spin;  ///< the frame's rotation, unless a shear's tidal potential stands for it
};

}  // namespace lodestone::mhd::detail
