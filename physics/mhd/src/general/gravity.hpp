#pragma once

#include "general/work.hpp"

namespace lodestone::mhd::detail {

/// External gravity, and the forces of a rotating frame. Gravity works on the mass that crosses
/// each face, so the total with the potential energy is conserved.
class Gravity {
 public:
  Gravity(const Domain& domain, const GravitySettings& settings);

  static int field_count(const GravitySettings& settings);

  /// For `Work::drops`; empty unless gravity is well balanced.
  const Fields& drops() const { return drops_; }
  /// Sets them. They are exact for gas at rest whose temperature is linear in the potential.
  void weigh(const Work& work) const;

  /// `own` is the potential of self-gravity, and may be empty.
  void add_forces(const Work& work, const Stage<double>& stage, Values own) const;

  /// Raises `rates` to those at which gas would turn, or fall through a cell, over `cfl`. They
  /// limit the step of cold gas.
  void raise_rates(const Work& work, Values own, double cfl, Values rates) const;

 private:
  double rotation_;
  Fields plain_;  ///< the potential that is not balanced
  Fields rises_;  ///< across each face, of the one that is
  Fields drops_;
};

}  // namespace lodestone::mhd::detail
