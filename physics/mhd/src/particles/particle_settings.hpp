#pragma once

#include "lodestone/formula_program.hpp"
#include "lodestone/mhd/modules.hpp"
#include "lodestone/particle_info.hpp"

namespace lodestone::mhd::detail {

struct Settings;

/// How the stepper moves a kind of particle.
enum class Motion : std::uint8_t { tracer, dust, pushed };

/// `lattice` and `random` put equally many in each cell. `mass` gives all the same mass.
enum class Placing : std::uint8_t { lattice, random, mass };

/// The position of the mass among a particle's values.
inline constexpr int particle_mass = 0;

/// A table [particles.NAME].
struct ParticleSettings {
  /// Positions among the results of `start`.
  static constexpr int where = 0;
  static constexpr int mass_ratio = 1;
  static constexpr int velocity = 2;

  ParticleInfo info;
  DevicePtr<ParticlePhysics> physics;
  Motion motion;
  Placing placing;
  double per_cell;
  std::int64_t seed;
  FormulaProgram start;
  bool has_own_velocity;  ///< if not, they start with that of the gas
  bool feeds_back;
};

/// Reads the mesh of `settings`.
std::vector<ParticleSettings> read_particles(const Input& input, const Modules& modules,
                                             const Settings& settings);

/// `tracer` and `dust`.
void add_particle_modules(Modules& modules);

}  // namespace lodestone::mhd::detail
