#pragma once

#include "boundaries.hpp"
#include "damping.hpp"
#include "driving/driven_field.hpp"
#include "heating.hpp"
#include "thin_losses.hpp"
#include "time_step.hpp"

namespace lodestone::solar::detail {

/// Takes steps. All that it holds between them follows from the state and the solver's scalars, so
/// a restart continues exactly. Every call is collective.
class Stepper {
 public:
  Stepper(const Settings& settings, const Domain& domain);
  static double bytes(const Settings& settings, const Block& block);

  /// Fits a first state to the maps of a driven bottom.
  void start(const Domain& domain);

  /// Fills the state's ghosts, and finds its heating and its longest stable step, which it returns.
  double assess(Domain& domain, double time, const Scalars& scalars);

  /// The state must have been assessed, and must be again afterwards.
  void advance(Domain& domain, double time, double dt, Scalars& scalars);

  /// The events since the last call, over all ranks.
  EventCounts collect_events(const Communicator& ranks);

  /// How many stages and sweeps of the last step enforced the limits.
  int limit_passes() const { return limit_passes_; }

  const Work& work() const { return work_; }
  const DrivenValues& maps() const { return boundaries_.maps(); }
  /// Only with radiation.
  const Fields& emergent() const { return radiation_->emergent(); }
  /// Free for any use between steps.
  const std::array<Fields, 2>& scratch() const { return scratch_; }

  /// Sets the four fields of `out` to the resistive, viscous and ambipolar heating and the thin
  /// losses of an assessed state, per volume and for a step of `dt`.
  void measure_heating(const Fields& u, double dt, const Fields& out) const;

 private:
  void find_heating(Domain& domain, const Fields& emission_growth);
  void apply_electric_field(const Fields& u, double time, double dt);
  void take_stages(Domain& domain, double time, double dt);
  void diffuse_state(Domain& domain, double time, double dt);

  const Settings* settings_;
  Kokkos::View<double*> events_;
  Work work_;
  std::array<Fields, 2> scratch_;
  Boundaries boundaries_;
  std::optional<DrivenField> driven_field_;
  Damping damping_;
  ThinLosses losses_;
  std::unique_ptr<RadiativeHeating> radiation_;
  Extremes extremes_{};
  int limit_passes_ = 1;
};

}  // namespace lodestone::solar::detail
