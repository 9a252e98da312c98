#pragma once

#include <numbers>

#include "lodestone/mhd/modules.hpp"

namespace lodestone::mhd::detail {

using Problems = Registry<std::unique_ptr<Problem>>;

inline constexpr double two_pi = 2 * std::numbers::pi;

inline constexpr const char* local_gas_name = "locally_isothermal";

void add_shock_tube(Problems& problems);
void add_waves(Problems& problems);
void add_orszag_tang(Problems& problems);
void add_round_problems(Problems& problems);
void add_equilibria(Problems& problems);
void add_instabilities(Problems& problems);
void add_from_file(Problems& problems);

// These read other sections, so a problem must have given its defaults for them.

bool is_magnetic(const Input& input);
/// `name` is that of an equation of state, in lower case.
bool has_gas(const Input& input, std::string_view name);
/// Everywhere, or locally.
bool is_isothermal(const Input& input);
/// For a pressure that such a gas cannot take.
std::string isothermal_remedy(const Input& input);
double read_sound_speed(const Input& input);

/// A key that is refused in a run without a field, which takes zero.
Vec3 read_field(const Section& keys, const std::string& key, Vec3 fallback);
/// A key that is refused for an isothermal gas, which takes the square of its sound speed.
double read_pressure(const Section& keys, const std::string& key, std::optional<double> fallback,
                     Bounds bounds = positive);

/// Whether a curved mesh has cells along a periodic azimuth that goes all the way round.
bool is_whole_turn(const Mesh& mesh);

void require_field(const Section& keys);
void require_cartesian(const Section& keys);

/// The components of a Cartesian vector along the axes of a mesh.
constexpr Vec3 along_axes(Geometry geometry, Vec3 position, Vec3 vector) {
  const Triple<Vec3> axes = unit_vectors(geometry, position);
  return {dot(axes.x, vector), dot(axes.y, vector), dot(axes.z, vector)};
}

}  // namespace lodestone::mhd::detail
