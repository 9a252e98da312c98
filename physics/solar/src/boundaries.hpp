#pragma once

#include "lodestone/solver.hpp"
#include "potential_field.hpp"
#include "wall_ghosts.hpp"

namespace lodestone::solar::detail {

/// The open bottom's two constants.
struct Inflow {
  double pressure;
  double entropy;
};

/// Collective. The values that continue the lowest layers of the state.
Inflow measure_inflow(const Domain& domain, const eos::Gas& gas);

/// Fills the ghost cells. Every call but `maps_at` is collective.
class Boundaries {
 public:
  Boundaries(const Settings& settings, const Domain& domain);

  /// Takes from the state at this time what is held over the next step.
  void hold(const Domain& domain, double time, const Scalars& scalars);

  /// Whether maps act on the bottom in that step.
  bool is_driven() const { return is_driven_; }

  /// Fills the ghosts of `u` at this time, during `work` if there is any.
  void fill(Domain& domain, const Fields& u, double time,
            const std::function<void(const Range&)>& work = {});

  /// Fills the ghosts of the state's field alone, at the time of the last maps.
  void fill_field(Domain& domain) const;

  /// Moves the maps of a driven bottom to this time. Only the blocks near the bottom have any.
  const DrivenValues& maps_at(double time);
  const DrivenValues& maps() const { return driven_; }

  /// As Driver::speed_gained.
  double speed_gained(const Domain& domain, double from, double to);

 private:
  FieldGhosts field_rule(const Fields& u) const;

  const Settings* settings_;
  OpenBottom open_bottom_{};
  std::optional<PotentialField> potential_;
  std::optional<Driver> driver_;
  DrivenValues driven_;
  bool is_driven_;
};

}  // namespace lodestone::solar::detail
