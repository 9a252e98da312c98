#pragma once

#include "flow/geometry.hpp"
#include "flow/kernels.hpp"
#include "flow/pole.hpp"
#include "lodestone/domain.hpp"

namespace lodestone::aero::detail {

/// The work fields of the flow solver, and the parts of an implicit step.
class Stepper {
 public:
  /// Both arguments must outlive it.
  Stepper(const FlowSettings& settings, Domain& domain);

  static double bytes(const FlowSettings& settings, const Block& block);

  void initialize() const;
  /// Collective. Finds the primitive fields and the residual of the state.
  void assess(double inertia = 0);
  /// Collective. The root of the sum of the residuals' squares, in units of the free stream's
  /// fluxes. NaN if the state is not valid.
  double residual_norm() const;
  void linearize(Pace pace) const;
  /// Collective. One Newton step from the last `assess`.
  void improve(Pace pace) const;
  /// Collective. Second order and L-stable (Alexander 1977). Returns the share of the first
  /// stage's residual that the last one leaves.
  double advance_in_time(double dt);

  const Work& work() const { return work_; }
  const Triple<Faces>& faces() const { return faces_; }
  linear::LineEntries lines() const { return lines_.entries(); }
  const Kernels& kernels() const { return *kernels_; }

 private:
  void load_problem(const CellShapes& shapes);
  void solve_lines() const;

  const FlowSettings* settings_;
  Domain* domain_;
  std::unique_ptr<Kernels> kernels_;
  linear::BlockTridiagonal lines_;
  Work work_;
  Triple<Faces> faces_;
  Fields given_;
  std::vector<Pole> poles_;  ///< for the two ends of x
};

}  // namespace lodestone::aero::detail
