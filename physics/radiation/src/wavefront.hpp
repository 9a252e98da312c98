#pragma once

// Two wavefronts cross the box, one upward and one downward. Each carries 12 rays for every bin,
// and a vertical one: its intensity on the way up, and its optical depth on the way down.

#include "rays.hpp"

namespace lodestone::radiation::detail {

inline constexpr int up = 0;
inline constexpr int down = 1;
inline constexpr int vertical = upward_rays;
inline constexpr int carried = upward_rays + 1;

/// What the rays leave on each corner, for each bin.
enum Moment : std::uint8_t { gain, flux_x, flux_y, flux_z, depth, moment_count };

/// Where a wavefront stands in this block.
struct Front {
  int way = up;
  int level = 0;
  bool enters = false;  ///< its values on this level are given
  bool second = false;  ///< the other front has been here
};

/// A Crossing as offsets into an array.
struct Tap {
  int corner;
  int side_a;
  int side_b;
  double share_a;
  double share_b;
  double length;
};

struct Path {
  Vec3 direction;
  Tap origin;  ///< in the planes of intensities
  int first_tap;
  int end_tap;
};

/// Moves wavefronts from one level to the next. A plane's fields are ordered (way, bin, ray).
class Wavefronts {
 public:
  Wavefronts(const Block& block, int bins, const Fields& medium, const Fields& moments,
             const Fields& plane);

  /// Moves the first `count` fronts over `corners`, in one launch.
  void advance(const std::array<Front, 2>& fronts, int count, const Range& corners,
               const Fields& before, const Fields& after) const;

 private:
  int bins_;
  double spacing_;
  Fields medium_;
  Fields moments_;
  Kokkos::View<Path*> paths_;
  Kokkos::View<Tap*> taps_;
};

}  // namespace lodestone::radiation::detail
