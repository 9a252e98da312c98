#pragma once

#include "lodestone/mhd/modules.hpp"

namespace lodestone::mhd::detail {

inline const std::string shearing_boundary = "shearing";

/// The keys of a rotating frame.
struct FrameSettings {
  FrameSettings(const Input& input, const Modules& modules, const Mesh& mesh);

  /// The tidal potential over x².
  double tide() const { return -shear * rotation * rotation; }

  double rotation;
  double shear;
  double headwind;    ///< by how much a pressure gradient beyond the box slows the gas's orbit
  bool shearing_box;  ///< whether the ends of x slide past each other
  double slid_time;   ///< for how long they have already slid at time 0
};

}  // namespace lodestone::mhd::detail
