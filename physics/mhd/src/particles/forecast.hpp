#pragma once

#include "discs/orbital_advection.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::mhd::detail {

/// What the dust gave the gas in the last step, as a forecast of its drag in the next.
///
/// The gas steps before the dust does. Without the forecast its later stages would move as if the
/// dust were not there, which is an error of first order. So the first stage adds the forecast, and
/// what is left of that after the last is taken out again, to make way for the true drag.
template <class Real>
class DragForecast {
 public:
  using State = BasicFields<Real>;

  explicit DragForecast(Workspace& work);

  /// Momentum, and energy unless the gas is isothermal.
  static int field_count(const Layout& layout) { return layout.isothermal > 0 ? 3 : 4; }

  /// Per volume. Between `take_out` and the next deposit they are free for other uses.
  const Fields& fields() const { return fields_; }

  /// For the first stage.
  void add(const Stage<Real>& stage, const Tallies& tallies) const;
  /// Collective. For the result of the last stage. Sliding rings overwrite `scratch`.
  void take_out(const State& u, double dt, OrbitalAdvection<Real>& orbits, const State& scratch,
                const Tallies& tallies) const;

  /// Adds what the dust has deposited in the fields to the gas, and keeps it as the next forecast.
  void apply_deposit(const State& u, double dt, Tallies& tallies) const;

  /// For checkpoints, whose `amounts` say whether there is a forecast.
  std::vector<OwnArray> arrays(const Scalars& amounts) const;

 private:
  /// The multiple of the forecast that the first stage adds.
  double first_share(double dt, const Tallies& tallies) const;

  const Workspace* work_;
  Fields fields_;
};

/// On a curved mesh the dust deposits its torque, with distances in units of this. That keeps its
/// size below that of the other components.
inline double unit_arm(const Mesh& mesh) { return mesh.curved() ? mesh.upper.x : 1; }

}  // namespace lodestone::mhd::detail
