#pragma once

// Point masses that move. All their vectors are Cartesian, in the frame of the mesh.

#include <string>
#include <vector>

#include "lodestone/earlier_run.hpp"
#include "lodestone/mhd/modules.hpp"
#include "lodestone/pack.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::mhd::detail {

struct Settings;

inline constexpr int most_bodies = 16;

/// What changes of a body. The tallies keep it.
struct BodyState {
  Vec3 position;
  Vec3 velocity;
  double accreted = 0;
};

/// A table [body.NAME].
struct Body {
  std::string name;
  double mass;
  double growth_time;
  double softening;
  bool feels_gas;
  bool feels_bodies;
  double accretion_rate;
  double accretion_radius;
  BodyState start{};

  /// Without what it has accreted.
  double mass_at(double time) const;
};

struct BodySettings {
  BodySettings() = default;
  /// Reads the mesh, the frame and the gravity of `settings`.
  BodySettings(const Input& input, const Modules& modules, const Settings& settings);

  std::vector<Body> bodies;
  double constant = 1;  ///< of gravity
  /// Between bodies. It only keeps a collision from taking endless substeps.
  double mutual_softening = 0;
  /// Whether the mesh follows a star at its origin, which the bodies and the gas accelerate.
  bool indirect = false;
};

/// For a new run from the file of an earlier one, which stood at `time`: makes each body's last
/// state its default start, and returns the keys that must therefore not be passed on.
std::vector<std::string> continue_bodies(const Section& problem, const EarlierRun& earlier,
                                         double time);

/// Gives the bodies of `settings` their first velocities.
void start_bodies(const Input& input, Settings& settings);

/// The way from one point to the nearest periodic image of another.
struct Separation {
  Vec3 counted;  ///< 0 on a straight axis that is collapsed, and otherwise 1
  Vec3 period;   ///< 0 on an axis without images

  explicit Separation(const Settings& settings);

  /// `from` lies within the mesh or next to it, and `to` within its periods.
  template <class Real>
  LODESTONE_INLINE Triple<Real> operator()(const Triple<Real>& from, Vec3 to) const {
    const auto part = [](Real way, double weight, double length) {
      const Real nearer = way > 0.5 * length ? way - length : way;
      return weight * (nearer < -0.5 * length ? nearer + length : nearer);
    };
    return {part(to.x - from.x, counted.x, period.x), part(to.y - from.y, counted.y, period.y),
            part(to.z - from.z, counted.z, period.z)};
  }
};

/// The pull of a mass whose GM is 1, and which lies `way` off.
template <class Real>
LODESTONE_INLINE Triple<Real> softened_pull(const Triple<Real>& way, double softening) {
  const Real inverse = simd::inverse_sqrt(dot(way, way) + softening * softening);
  return Real{inverse * inverse * inverse} * way;
}

/// For kernels: the acceleration that the bodies give at one time.
struct BodyPull {
  struct Mass {
    Vec3 position;
    double strength;
    double softening;
  };

  Separation separation;
  std::array<Mass, most_bodies> masses{};
  int count = 0;
  Vec3 indirect{};

  template <class Real>
  LODESTONE_INLINE Triple<Real> operator()(const Triple<Real>& position) const {
    Triple<Real> sum{simd::splat<Real>(indirect.x), simd::splat<Real>(indirect.y),
                     simd::splat<Real>(indirect.z)};
    for (int n = 0; n < count; ++n) {
      sum = sum + simd::splat<Real>(masses[n].strength) *
                      softened_pull(separation(position, masses[n].position), masses[n].softening);
    }
    return sum;
  }
};

/// The bodies at one time, on the host.
class BodySystem {
 public:
  /// As `amounts` hold them, or else as they start.
  BodySystem(const Settings& settings, const Scalars& amounts, double time);

  void store(Scalars& amounts) const;

  int size() const { return static_cast<int>(states_.size()); }
  BodyState& operator[](int n) { return states_[n]; }
  const BodyState& operator[](int n) const { return states_[n]; }
  double mass(int n) const;
  BodyPull pull() const;
  /// That of a circular orbit round the z axis, through the position of body `n`. A `direction` of
  /// -1 makes it retrograde.
  Vec3 circular_velocity(int n, double direction = 1) const;

  /// Moves them under all forces but the gas's, forwards or backwards.
  void drift_to(double time);

 private:
  /// The acceleration of body `n`, without the Coriolis force.
  Vec3 acceleration(int n) const;
  /// That which body `n` gives the star.
  Vec3 pull_on_star(int n) const;
  double fastest_frequency() const;
  void take_substep(double dt);
  void wrap();

  const Settings* settings_;
  Separation separation_;
  std::vector<BodyState> states_;
  double time_;
};

}  // namespace lodestone::mhd::detail
