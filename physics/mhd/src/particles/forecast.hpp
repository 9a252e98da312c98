#pragma once

#include "discs/orbital_advection.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::mhd::detail {

/// What one kind of dust gave the gas in the last step, as a forecast of its drag in the next.
///
/// The gas steps before the dust does. Without the forecast its later stages would move as if the
/// dust were not there, which is an error of first order. So the first stage adds the forecast, and
/// it is taken out again when the kind's turn has come, to make way for the true drag.
template <class Real>
class DragForecast {
 public:
  using State = BasicFields<Real>;

  DragForecast(Workspace& work, OrbitalAdvection<Real>& orbits, const std::string& kind);

  /// Momentum, and energy unless the gas is isothermal.
  static int field_count(const Layout& layout) { return layout.isothermal > 0 ? 3 : 4; }

  /// Per volume. Once it has been taken out, they are free until the next deposit.
  const Fields& fields() const { return fields_; }

  void add_to_first_stage(const Stage<Real>& stage, const Tallies& tallies) const;
  /// The share of a step's drag that the last stage's result holds from that.
  double share_after_stages() const;
  /// Collective. Adds a share of a step's drag to the gas at its end. Sliding rings overwrite
  /// `scratch`.
  void add_share(double share, const State& u, double dt, const State& scratch,
                 const Tallies& tallies) const;

  /// Adds what the dust has deposited in the fields to the gas, and keeps it as the next forecast.
  /// With several `kinds`, `loading` is that of `weigh_drag`.
  void apply_deposit(const State& u, double dt, Values loading, int kinds, Tallies& tallies) const;

  /// For checkpoints, whose `amounts` say whether there is a forecast.
  void add_arrays(const Scalars& amounts, std::vector<OwnArray>& arrays) const;

 private:
  double first_stage_share() const;
  double stretch(double dt, const Tallies& tallies) const;

  const Workspace* work_;
  OrbitalAdvection<Real>* orbits_;
  std::string name_;  ///< of the tally that holds the last step's length
  Fields fields_;
};

/// On a curved mesh the dust deposits its torque, with distances in units of this. That keeps its
/// size below that of the other components.
inline double unit_arm(const Mesh& mesh) { return mesh.curved() ? mesh.upper.x : 1; }

}  // namespace lodestone::mhd::detail
