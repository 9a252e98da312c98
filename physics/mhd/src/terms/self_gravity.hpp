#pragma once

#include "lodestone/mesh.hpp"

namespace lodestone::mhd::detail {

inline const std::string gravity_counter = "gravity_iterations";

enum class SelfGravityKind : std::uint8_t { none, periodic, slab, isolated };

/// The keys of the gas's own gravity.
struct SelfGravitySettings {
  SelfGravitySettings(const Input& input, const Mesh& mesh);

  bool acts() const { return kind != SelfGravityKind::none; }

  SelfGravityKind kind;
  double constant = 0;
  double tolerance = 0;
  int multipoles = 0;  ///< the highest degree on the walls of a spherical mesh
};

struct Settings;

/// Throws an InputError if the mesh does not suit the kind of self-gravity.
void refuse_unfit_gravity(const Settings& settings, const Section& keys);

}  // namespace lodestone::mhd::detail
