#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cell.hpp"
#include "discs/bodies.hpp"
#include "discs/orbit_settings.hpp"
#include "lodestone/runge_kutta.hpp"
#include "particles/particle_settings.hpp"
#include "scheme/stage.hpp"
#include "terms/diffusion_settings.hpp"
#include "terms/driving.hpp"
#include "terms/floors.hpp"
#include "terms/gravity.hpp"
#include "terms/mesh_sums.hpp"
#include "terms/resets.hpp"
#include "terms/rotation.hpp"
#include "terms/self_gravity.hpp"
#include "terms/thin_cooling.hpp"

namespace lodestone::mhd::detail {

class LocallyIsothermalGas;

inline const std::string fixed_boundary = "fixed";

/// What lies beyond one end of an axis. `joined` ends, such as periodic ones, have more of the
/// mesh.
enum class WallKind : std::uint8_t { joined, outflow, reflecting, mirror, diode, fixed, module };

/// The input, read once, with the modules that it names.
struct Settings {
  Settings(const Input& input, const Modules& modules);

  GasLaw gas_law() const;
  /// Null in a run without it.
  const ThinCooling* cooling() const;
  const LocallyIsothermalGas* local_gas() const;
  /// Of a module that covers only a part of the end, the kind that lies elsewhere.
  WallKind wall_kind(int axis, int side) const;
  /// The module at an end. Null if it has none.
  const DevicePtr<Boundary>* boundary_module(int axis, int side) const;
  /// Whether that module has a say in the electric field along the end.
  bool sets_wall_edges(int axis, int side) const;
  bool sets_wall_edges() const;
  int dimensions() const { return mesh.active(0) + mesh.active(1) + mesh.active(2); }
  /// The layers of ghosts that a stage reads.
  int ghosts() const;
  bool has_fixed_boundary() const;
  /// The largest sum of the Courant numbers along all axes at which the integrator is stable.
  double integrator_reach() const { return stages.size() > 2 ? 1.25 : 1; }
  /// The same for the whole scheme.
  double stable_courant_sum() const;
  /// The share of a change in this stage's result that the later stages pass on.
  double share_kept_of(std::size_t stage) const;
  /// Whether the mesh has ends whose ghosts come from far along them: an axis, or a shear.
  bool has_seams() const;
  /// Whether a wall that mirrors lies in the plane z = 0.
  bool ends_at_midplane() const;
  /// The narrowest width that a cell may have at a Cartesian position, or the nearest cell to it.
  double finest_width_at(Vec3 position) const;
  /// A length over which a potential's gradient can be taken as a difference.
  double difference_step() const;
  bool has_potential_energy() const {
    return gravity.has_potential() || frame.rotation != 0 || self_gravity.acts();
  }

  Section problem_keys;
  std::string problem_name;
  std::unique_ptr<Problem> problem;  ///< first, since it gives defaults for the rest
  std::vector<std::string> boundary_names;
  Mesh mesh;
  bool many_blocks;
  int levels;  ///< that those may have above the root
  std::vector<RungeKuttaStage> stages;
  double cfl;
  bool single_precision;
  DevicePtr<eos::EquationOfState> equation_of_state;
  Layout layout;
  Scheme scheme;
  Floors floors;
  std::vector<SumSettings> sums;
  ModuleList<Source> sources;
  ModuleList<Reset> resets;
  ModuleList<Relaxation> relaxations;
  FrameSettings frame;
  GravitySettings gravity;
  SelfGravitySettings self_gravity;
  DiffusionSettings diffusion;
  std::optional<DrivingSettings> driving;
  std::map<std::string, DevicePtr<Boundary>> boundaries;
  // These are read last, since they depend on the rest.
  BodySettings bodies;
  OrbitSettings orbits;
  std::vector<ParticleSettings> particles;
};

/// All that `mesh.boundary` may name, beyond periodic, outflow, reflecting and axis.
std::vector<std::string> names_of_boundaries(const Modules& modules);

/// Throws an InputError that names two choices which cannot be combined.
void refuse_unsupported(const Settings& settings, const Input& input);

}  // namespace lodestone::mhd::detail
