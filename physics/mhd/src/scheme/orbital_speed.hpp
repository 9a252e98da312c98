#pragma once

#include "scheme/stage.hpp"

namespace lodestone::mhd::detail {

/// The speed at which orbital advection slides each ring of cells along the azimuth. The sweep
/// moves the gas and the field by the rest of their velocity. It is empty in a run without that.
class OrbitalSpeed {
 public:
  OrbitalSpeed() = default;
  /// `table` has one index along `azimuth`, and must outlive this.
  OrbitalSpeed(const Fields& table, int azimuth)
      : origin_(table.data(0) + table.offset({})),
        across_(static_cast<int>(table.stride(3 - azimuth))),
        block_step_(static_cast<int>(table.block_stride())),
        azimuth_(azimuth) {}

  constexpr explicit operator bool() const { return origin_ != nullptr; }
  constexpr int azimuth() const { return azimuth_; }
  /// As Metric::assume.
  constexpr void assume(int azimuth) { azimuth_ = azimuth; }

  /// `Real` is a number, or a Pack that starts at `at`.
  template <class Real>
  LODESTONE_INLINE Real in_cell(Index at) const {
    return simd::load<Real>(
        origin_ + (at.x + (azimuth_ == 1 ? +at.z : +at.y) * across_ + at.block * block_step_));
  }
  /// On the cell's lower face across `axis`.
  template <class Real>
  LODESTONE_INLINE Real on_face(int axis, Index at) const {
    return 0.5F * (in_cell<Real>(at) + in_cell<Real>(at - along(axis)));
  }

  /// `velocity` as the cell's ring sees it, or with `sign` = 1 the way back.
  template <class Real>
  LODESTONE_INLINE Triple<Real> relative(Triple<Real> velocity, Index at, float sign = -1) const {
    if (origin_ != nullptr) {
      const Real change = sign * in_cell<Real>(at);
      velocity.y += azimuth_ == 1 ? change : Real{};
      velocity.z += azimuth_ == 2 ? change : Real{};
    }
    return velocity;
  }

  /// Turns what an observer who moves at `speed` sees of the gas, or of its flux through a face
  /// that moves along, into the conserved fields of the mesh. Minus that speed does the reverse.
  template <class Real>
  LODESTONE_INLINE GasValues<Real> boosted(GasValues<Real> gas, Real speed) const {
    const Real carried = speed * gas[state::density];
    const Real momentum =
        azimuth_ == 1 ? Real{gas[state::momentum + 1]} : Real{gas[state::momentum + 2]};
    gas[state::energy] += speed * (momentum + 0.5F * carried);
    gas[state::momentum + 1] += azimuth_ == 1 ? carried : Real{};
    gas[state::momentum + 2] += azimuth_ == 2 ? carried : Real{};
    return gas;
  }

 private:
  const double* origin_ = nullptr;
  int across_ = 0;  ///< the step along the axis that is neither x nor the azimuth
  int block_step_ = 0;
  int azimuth_ = 1;
};

}  // namespace lodestone::mhd::detail
