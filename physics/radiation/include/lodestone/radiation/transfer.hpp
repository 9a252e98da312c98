#pragma once

#include <array>
#include <memory>

#include "lodestone/domain.hpp"
#include "lodestone/pack.hpp"

namespace lodestone::radiation {

/// Rays that go up. As many go down, each opposite to one of these.
inline constexpr int upward_rays = 12;

/// The unit vectors of the upward rays, which have equal weights.
std::array<Vec3, upward_rays> ray_directions();

/// Radiative transfer by short characteristics, in a box that is periodic in x and y. Values live
/// on cell corners, corner `at` being the lowest one of cell `at`. Nothing enters from above, and
/// the intensity that enters from below is the source function. No state passes from one solution
/// to the next. The medium and the rays have the precision of `Real`, which is double or float.
template <class Real>
class BasicTransfer {
 public:
  /// Collective. The mesh needs more than one cell along z. `cells`, if it has any fields, takes
  /// the results in place of fields of the transfer's own.
  BasicTransfer(const Domain& domain, int bins, const Fields& cells = {});
  ~BasicTransfer();
  BasicTransfer(const BasicTransfer&) = delete;
  BasicTransfer& operator=(const BasicTransfer&) = delete;

  /// Device memory that it takes, bar `cells()`.
  static double bytes(const Block& block, int bins);

  /// Set these fields of `medium()` on `medium_range()` before each solution.
  static constexpr int extinction(int bin) { return 2 * bin; }  ///< per unit length
  static constexpr int source(int bin) { return 2 * bin + 1; }
  const BasicFields<Real>& medium() const;
  Range medium_range() const;

  /// Collective.
  void solve();

  /// Fields of `cells()`, on the block's own cells.
  static constexpr int heating = 0;        ///< per unit volume, summed over the bins
  static constexpr int optical_depth = 1;  ///< vertical, in the first bin
  const Fields& cells() const;

  /// Fields of `emergent()`, which are summed over the bins. They are set on the corners of the
  /// upper face of the mesh, by the blocks that touch it. Fields 0 to 11 hold the upward rays.
  static constexpr int vertical_intensity = upward_rays;
  static constexpr int flux = upward_rays + 1;
  const Fields& emergent() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

using Transfer = BasicTransfer<double>;

/// No light crosses a path of this optical depth: what would is below round-off.
inline constexpr double opaque_depth = 36;

/// The excess of the intensity over the source function at the end of a path of this optical depth,
/// along which the source falls linearly by `fall`. Deep down the excess is a tiny part of the
/// intensity, and carries all of the flux.
template <class Real>
LODESTONE_INLINE Real excess_after(Real excess, Real depth, Real fall) {
  using simd::splat;
  const Real opaque = splat<Real>(opaque_depth);
  const Real transmitted = depth < opaque ? simd::exp(-simd::min(depth, opaque)) : Real{};
  Real series = splat<Real>(1 / 6.0);
  if constexpr (simd::is_narrow<Real>) {
    series = simd::mul_add(
        depth, simd::mul_add(depth, splat<Real>(1 / 120.0), splat<Real>(-1 / 24.0)), series);
  }
  series = simd::mul_add(depth, simd::mul_add(depth, series, splat<Real>(-0.5)), splat<Real>(1));
  const Real mean_transmitted = depth < splat<Real>(1e-4, 0.15)
                                    ? series
                                    : (splat<Real>(1) - transmitted) * simd::reciprocal(depth);
  return simd::mul_add(transmitted, excess, mean_transmitted * fall);
}

/// The intensity at the end of such a path.
template <class Real>
LODESTONE_INLINE Real intensity_after(Real entering, Real depth, Real source_before,
                                      Real source_after) {
  return source_after + excess_after(entering - source_before, depth, source_before - source_after);
}

}  // namespace lodestone::radiation
