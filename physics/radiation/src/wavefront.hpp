#pragma once

// Two wavefronts cross the box, one upward and one downward. Each carries, for every bin, the
// excess of 12 rays over the source function, and a vertical ray: its intensity on the way up, and
// its optical depth on the way down.

#include "rays.hpp"

namespace lodestone::radiation::detail {

inline constexpr int up = 0;
inline constexpr int down = 1;
inline constexpr int vertical = upward_rays;
inline constexpr int carried = upward_rays + 1;

/// The rays come in families of four, which are mirror images in x and y.
inline constexpr int family_size = 4;
inline constexpr int families = upward_rays / family_size;

/// What the rays leave on each corner, for each bin.
enum Moment : std::uint8_t { gain, flux_x, flux_y, flux_z, depth, moment_count };

/// Where a front's values on its new level come from.
enum class Origin : std::uint8_t { level_before, wall, opaque_interior, other_block, none };

/// Where a wavefront stands in this block. While it moves to `level`, it sums the moments of the
/// level before, so it takes one more step after the last.
struct Front {
  int way = up;
  int level = 0;
  Origin origin = Origin::level_before;
  bool second = false;  ///< the other front has left its moments on the level before
};

/// A Crossing of each ray of a family, as the offsets of four corners in an array.
template <class Real>
struct alignas(16) Tap {
  std::array<std::array<int, 4>, family_size> corners;
  std::array<Real, 4> weights;
  Real half_length;  ///< of the way to the next
  int to_last;       ///< how many taps follow it on the way
};

/// Moves wavefronts from one level to the next. A plane's fields are ordered (way, bin, ray).
template <class Real>
class Wavefronts {
 public:
  using Values = BasicFields<Real>;

  Wavefronts(const Block& block, int bins, const Values& medium, const Values& moments,
             const Values& plane);

  /// Moves the first `count` fronts over `corners`, in one launch. On a GPU, a block that spans the
  /// mesh along x and y may give its ghosts too, which then need no exchange.
  void advance(const std::array<Front, 2>& fronts, int count, const Range& corners,
               const Values& before, const Values& after) const;

  /// How many of the block's levels, from the lowest up, no ray's last piece lets any light into.
  int opaque_levels() const;

  /// Sets the moments on so many of those levels, once the downward front has ended above them.
  void solve_interior(int levels) const;

 private:
  Block block_;
  int bins_;
  Values medium_;
  Values moments_;
  Real shortest_half_;  ///< of the last pieces of all rays
  int taps_per_family_ = 0;
  /// For each way and family: where it leaves the plane of intensities, and then its crossings.
  Kokkos::View<Tap<Real>*> taps_;
};

}  // namespace lodestone::radiation::detail
