#pragma once

#include "formulas/vocabulary.hpp"

namespace lodestone::mhd::detail {

/// The source `formula`. The stepper recognises it, and evaluates `gas_program` on whole Packs in
/// place of calling `rate`.
class FormulaSource final : public Source {
 public:
  /// The results of `gas_program`, each per volume and time.
  static constexpr int mass = 0;
  static constexpr int force = 1;
  static constexpr int heating = 4;

  explicit FormulaSource(const Section& keys);

  const FormulaProgram& gas_program() const { return gas_; }
  const FormulaProgram& scalar_program() const { return scalars_; }
  const FormulaProgram& electric_program() const { return electric_; }

  /// What those results add to the density, the momentum and the energy. Mass comes and goes with
  /// the velocity and the specific heat of the cell, and a force does work.
  template <class Real>
  LODESTONE_INLINE static std::array<Real, 5> gas_rates(const std::array<Real, 5>& results,
                                                        const Triple<Real>& velocity,
                                                        Real specific_heat) {
    const Triple<Real> push{results[force], results[force + 1], results[force + 2]};
    const Triple<Real> momentum = push + results[mass] * velocity;
    return {results[mass], momentum.x, momentum.y, momentum.z,
            results[heating] + dot(push, velocity) +
                results[mass] * (specific_heat + 0.5 * dot(velocity, velocity))};
  }

  KOKKOS_FUNCTION Conserved rate(const Cell& cell) const override;
  KOKKOS_FUNCTION double scalar_rate(const Cell& cell, int index) const override;
  KOKKOS_FUNCTION Vec3 electric_field(const Cell& cell) const override;
  bool varies_along(int axis) const override {
    return gas_.uses(axis, axis) || scalars_.uses(axis, axis) || electric_.uses(axis, axis);
  }

 private:
  FormulaProgram gas_;
  FormulaProgram scalars_;
  FormulaProgram electric_;
};

}  // namespace lodestone::mhd::detail
