#pragma once

#include <optional>

#include "lodestone/solver.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Cells that the fastest wave crosses in unit time; infinite if the cell is not physical.
template <class Real, class Scale>
LODESTONE_INLINE Real crossing_rate(const Flow<Real>& flow, Real stiffness,
                                    const Triple<Scale>& inverse_spacing) {
  const Triple<Real>& b = flow.field;
  const Triple<Real> squares{b.x * b.x, b.y * b.y, b.z * b.z};
  Real rate{};
  Real sum{};  // keeps a NaN, which max would drop
  LODESTONE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real modulus =
        fast_modulus(stiffness, squares[axis], squares[(axis + 1) % 3] + squares[(axis + 2) % 3]);
    const Real speed = simd::abs(flow.velocity[axis]) + simd::sqrt(0.5F * flow.volume * modulus);
    if constexpr (std::is_same_v<Scale, Real>) {
      rate = simd::max(rate, speed * inverse_spacing[axis]);
    } else {
      rate = simd::max(rate, speed * simd::splat<Real>(inverse_spacing[axis]));
    }
    sum += speed;
  }
  const Real unsound = simd::splat<Real>(infinity);
  return (flow.physical() & (sum + flow.density < unsound)) ? rate : unsound;
}

/// Collective. The longest stable step from `u`; NaN if a cell is not physical or `alarm` is set.
template <class Real>
double stable_time_step(const Settings& settings, const Domain& domain, const BasicFields<Real>& u,
                        double time, const Kokkos::View<int>& alarm);

/// The cell of this rank that is not physical, or else the one that allows the shortest step.
Fault limiting_cell(const Settings& settings, const Domain& domain, double time);

/// `peak` is the highest rate of any cell.
Fault fault_at(const Settings& settings, const Fields& u, const Peak& peak, const char* cause);

}  // namespace lodestone::mhd::detail
