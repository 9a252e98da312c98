#pragma once

#include "particles/drag.hpp"
#include "particles/dust_gravity.hpp"
#include "particles/forecast.hpp"
#include "particles/orbits.hpp"
#include "particles/tracers.hpp"
#include "tallies.hpp"

namespace lodestone::mhd::detail {

/// Moves all kinds of particle through each step that the gas has taken, and lets them act on it.
/// That comes after the step is known to stand, so they are never put back. Any call may be
/// collective.
template <class Real>
class ParticleMover {
 public:
  using State = BasicFields<Real>;

  /// `kinds` are those of the settings, and outlive this.
  ParticleMover(Workspace& work, OrbitalAdvection<Real>& orbits, std::vector<Particles>& kinds);

  /// With the particles themselves.
  static double bytes(const Settings& settings, const Block& block);

  /// From the domain's state, whose ghosts are filled.
  void seed();

  // These three take part in the gas's step.

  void add_to_first_stage(const Stage<Real>& stage, const Tallies& tallies) const;
  void record_stage(std::size_t stage);
  /// Leaves `u` with the forecast drag of all kinds of dust but the first.
  void end_stages(const State& u, double dt, const State& spare, const Tallies& tallies) const;

  /// Now and then, in the memory of a spare register.
  void sort(const State& spare);
  /// `start` is the state from which the step began.
  void move_tracers(const State& start, double time, double dt);
  /// Whether there are others, which need all of a ParticleStep.
  bool has_inertia() const { return !inertial_.empty(); }
  /// Overwrites `spare`. Returns whether it has changed the gas.
  bool move_others(const ParticleStep<Real>& step, const State& spare, Values gas_potential,
                   Tallies& tallies);

  /// Collective. The inverse of the longest step that this rank's particles allow. `u` has its
  /// ghosts.
  double step_rate(const State& u, double time, const Tallies& tallies);

  /// Sets the cells of `out` to the mass per volume of one kind.
  void find_density(std::size_t kind, double time, const Fields& out) const {
    find_density(kinds_->at(kind), time, out);
  }
  /// For checkpoints, as their `amounts` say.
  std::vector<OwnArray> own_state(const Scalars& amounts) const;

 private:
  struct Inertial {
    const ParticleSettings* settings;
    Particles* particles;
    double speed = 0;  ///< the highest on this rank at the start of the step
  };

  /// Sets the cells of `out`, and returns the mass of the heaviest.
  double weigh(const Inertial& kind, double time, const Fields& out, Tallies& tallies) const;
  Values solve_gravity(const ParticleStep<Real>& step, const State& spare, Values gas_potential,
                       Tallies& tallies);
  void drag_with_feedback(std::size_t kind, const ParticleStep<Real>& step, const Kick& kick,
                          const State& spare, Tallies& tallies);
  void move_without_feedback(const Inertial& kind, const ParticleStep<Real>& step, const Kick& kick,
                             const State& spare);
  DragFields drag_fields(const State& spare) const;
  /// Collective. The sum of the highest densities of the kinds that attract.
  double densest_dust(double time, const Tallies& tallies) const;
  void find_density(const Particles& particles, double time, const Fields& out) const;

  Workspace* work_;
  OrbitalAdvection<Real>* orbits_;
  std::vector<Particles>* kinds_;
  ParticleGrid grid_;
  std::vector<Particles*> tracers_;
  std::vector<Inertial> inertial_;             ///< those that the gas feels come first
  std::vector<DragForecast<Real>> forecasts_;  ///< of those
  std::optional<TracerFlow<Real>> tracer_flow_;
  std::optional<DustGravity> gravity_;
  Values primitives_;
  Values drag_fields_;  ///< those for which a spare register has no room
  Values loading_;      ///< only if the gas feels several kinds
  std::int64_t steps_ = 0;
};

}  // namespace lodestone::mhd::detail
