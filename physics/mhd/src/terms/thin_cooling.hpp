#pragma once

#include "terms/cooling_curve.hpp"

namespace lodestone::mhd::detail {

/// The source `thin_cooling`. The stepper recognises it, and leaves it to `Cooling` in place of
/// calling `rate`.
class ThinCooling final : public Source {
 public:
  explicit ThinCooling(const Section& keys);

  const CoolingCurve& curve() const { return curve_; }
  bool limits_step() const { return step_share_ > 0; }
  bool varies_along(int /*axis*/) const override { return false; }

  KOKKOS_FUNCTION Conserved rate(const Cell& cell) const override {
    const Primitive& gas = cell.gas;
    return {.energy = curve_.heating * gas.density - curve_.loss(gas.density, gas.pressure)};
  }

  /// Gas too cold to cool may gain as much in a step as gas at the foot of the table.
  KOKKOS_FUNCTION double max_time_step(const Cell& cell) const override {
    const Primitive& gas = cell.gas;
    const double temperature = curve_.temperature_scale * gas.pressure / gas.density;
    return step_share_ == 0
               ? HUGE_VAL
               : step_share_ * cell.internal_energy * std::fmax(1.0, coldest_ / temperature) /
                     std::fmax(curve_.heating * gas.density,
                               curve_.loss(gas.density, gas.pressure));
  }

 private:
  CoolingCurve curve_;
  double step_share_;  ///< 0 if the cooling does not limit the step
  double coldest_ = 0;
};

/// Thin cooling for half a step before the other terms and half a step after them. It does nothing
/// in a run without that source.
template <class Real>
class Cooling {
 public:
  Cooling(const ThinCooling* source, const GasLaw& gas_law, const Block& block);

  explicit operator bool() const { return source_ != nullptr; }

  /// Cools the state that a step starts from, in place.
  void begin_step(const BasicFields<Real>& u, double dt) const;
  void end_step(const BasicFields<Real>& u, double dt) const;
  /// Gives `u` back the energy that it had before `begin_step`.
  void undo(const BasicFields<Real>& u) const;

 private:
  const ThinCooling* source_;
  GasLaw gas_law_;
  Range cells_;
  BasicFields<Real> earlier_energy_;
};

}  // namespace lodestone::mhd::detail
