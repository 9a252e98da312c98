#pragma once

#include <array>
#include <string>
#include <vector>

#include "medium/earth.hpp"

namespace lodestone::seismic::detail {

enum class SourceKind : std::uint8_t { moment, force, plane_wave };

struct PointSource {
  Vec3 position;  ///< as given
  Index cell;
  double start;
  double duration;
  double size;  ///< the moment in N m; 1 for a force
  /// The moment tensor over `size`, or the impulse in N s.
  std::array<double, 6> components;
};

/// It starts as motion * pulse((normal . r) / length) / length, with r from (0, 0, top), and
/// travels against `normal`.
struct PlaneWave {
  bool shear;
  double top;
  double length;
  Vec3 normal;
  Vec3 motion;
};

/// The first source, as the headers of files describe it.
struct Event {
  Vec3 position{};
  LonLat place{};
  std::optional<double> start{};
  std::optional<double> magnitude{};
  std::vector<double> components{};
};

struct Sources {
  Sources(const Section& keys, const Settings& settings, const Earth& earth);

  /// For the log.
  std::string summary() const;

  SourceKind kind;
  std::vector<PointSource> points;
  PlaneWave plane{};
  /// The fields are those of sources that add up to 1, which keeps them within 32 bits.
  double total = 1;
  /// m/s for a stored velocity of 1.
  double velocity_unit = 1;
  double shortest_duration = 0;
  Event event;
};

/// What the point sources add to one block, listed by the value that they change, so that no two
/// threads write to one place and the sums have a fixed order.
struct Injection {
  struct Pulse {
    double start;
    double duration;
  };
  struct Term {
    double weight;  ///< for a pulse of 1 per second; a force is yet to be divided by density
    int pulse;
  };
  struct Target {
    Index at;
    int field;
    int first_term;
    int end_term;
  };

  /// `own` is the block's cells in the mesh. A pulse lasts `length` durations.
  Injection(const Sources& sources, const Settings& settings, const Range& own, double length);

  /// The first and the end of a run of targets, outside which none changes at `time`.
  std::pair<int, int> active_at(double time) const;

  std::vector<Pulse> pulses;
  std::vector<Term> terms;
  std::vector<Target> targets;  ///< in the order that they start
  std::vector<double> starts;   ///< of each target
  std::vector<double> ends;     ///< the latest of each target and those before it
};

}  // namespace lodestone::seismic::detail
