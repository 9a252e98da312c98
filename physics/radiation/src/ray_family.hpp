#pragma once

// What the wavefronts and the opaque interior compute alike, so that both give the same bits.

#include <numbers>

#include "lodestone/pack_loops.hpp"
#include "wavefront.hpp"

namespace lodestone::radiation::detail {

/// The medium of one bin, at the corner where some rays end.
template <class Real>
struct RayEnd {
  using Pack = simd::PackOf<Real>;
  /// A value for each ray of a family.
  using Family = std::array<Pack, family_size>;

  const Real* extinction;
  const Real* source;

  LODESTONE_INLINE RayEnd(const BasicFields<Real>& medium, int bin, Index at)
      : extinction(medium.data(Transfer::extinction(bin)) + medium.offset(at)),
        source(medium.data(Transfer::source(bin)) + medium.offset(at)) {}

  LODESTONE_INLINE static Pack load(const Real* at) { return simd::load_pack(at); }

  LODESTONE_INLINE static Pack sample(const Real* at, const Tap<Real>& tap, int ray) {
    Pack sum = tap.weights[0] * load(at + tap.corners[ray][0]);
    LODESTONE_UNROLL
    for (int n = 1; n < 4; ++n) {
      sum = simd::mul_add(simd::broadcast(tap.weights[n]), load(at + tap.corners[ray][n]), sum);
    }
    return sum;
  }

  /// The excess at the end of a path whose last piece, from `last`, no light crosses.
  LODESTONE_INLINE Family follow_opaque(const Tap<Real>& last) const {
    Family excess;  // NOLINT(*-member-init): filled below
    LODESTONE_UNROLL
    for (int ray = 0; ray < family_size; ++ray) {
      const Pack thickness = last.half_length * (sample(extinction, last, ray) + load(extinction));
      // Rounded here, as it would be if it were stored.
      excess[ray] = simd::mul_add(simd::reciprocal(thickness),
                                  sample(source, last, ray) - load(source), Pack{});
    }
    return excess;
  }

  /// The optical depth of the vertical ray's piece from the corner `back` elements away.
  LODESTONE_INLINE Pack vertical_depth(Real half_spacing, std::int64_t back) const {
    return simd::mul_add(simd::broadcast(half_spacing), load(extinction + back) + load(extinction),
                         Pack{});
  }

  /// The moments of the rays that go one way, whose excesses are `family_at(family)`. The source
  /// function's own moments cancel.
  template <class Families>
  LODESTONE_INLINE std::array<Pack, depth> moments(int way, const Families& family_at) const {
    constexpr double solid_angle = 2 * std::numbers::pi / upward_rays;
    std::array<Pack, depth> sums{};
    LODESTONE_UNROLL
    for (int family = 0; family < families; ++family) {
      const Family rays = family_at(family);
      const Pack all = (rays[0] + rays[1]) + (rays[2] + rays[3]);
      const std::array along_axes{(rays[0] - rays[1]) + (rays[2] - rays[3]),
                                  (rays[0] + rays[1]) - (rays[2] + rays[3]), all};
      sums[gain] += all;
      LODESTONE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const double cosine = axis == family ? steep_cosine : shallow_cosine;
        sums[flux_x + axis] = simd::mul_add(cosine, along_axes[axis], sums[flux_x + axis]);
      }
    }
    sums[gain] *= load(extinction);
    LODESTONE_UNROLL
    for (int n = 0; n < depth; ++n) {
      // Rounded before the two ways are added, which must not depend on which comes first.
      sums[n] = simd::mul_add(n == gain || way == up ? solid_angle : -solid_angle, sums[n], Pack{});
    }
    return sums;
  }
};

}  // namespace lodestone::radiation::detail
