#pragma once

#include "particles/dust_gravity.hpp"
#include "particles/forecast.hpp"
#include "particles/orbits.hpp"
#include "particles/tracers.hpp"
#include "tallies.hpp"

namespace lodestone::mhd::detail {

/// Moves all kinds of particle through each step that the gas has taken, and lets them act on it.
/// That comes after the step is known to stand, so they are never put back. All calls but
/// `record_stage` are collective.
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
  void record_stage(std::size_t stage);

  /// Null unless the gas feels some dust.
  const DragForecast<Real>* forecast() const { return forecast_ ? &*forecast_ : nullptr; }

  /// Now and then, in the memory of a spare register.
  void sort(const State& spare);
  /// `start` is the state from which the step began.
  void move_tracers(const State& start, double time, double dt);
  /// Whether there are others, which need all of a ParticleStep.
  bool has_inertia() const { return !inertial_.empty(); }
  /// Overwrites `spare`. Returns whether it has changed the gas.
  bool move_others(ParticleStep<Real> step, const State& spare, Values gas_potential,
                   Tallies& tallies);

  /// The inverse of the longest step that this rank's particles allow. `u` has its ghosts.
  double step_rate(const State& u, const Tallies& tallies);

  /// Sets the cells of `out` to the mass per volume of one kind.
  void find_density(std::size_t kind, double time, const Fields& out);

 private:
  struct Inertial {
    const ParticleSettings* settings;
    Particles* particles;
    Values drag_fields;  ///< empty while it borrows the spare register
    double speed = 0;    ///< the highest on this rank at the start of the step
    double heaviest_cell = 0;
  };

  static bool borrows_registers() { return !simd::is_narrow<Real>; }
  Kick make_kick(const ParticleStep<Real>& step, const Tallies& tallies) const;
  Values weigh_dust(Inertial& kind, const ParticleStep<Real>& step, Tallies& tallies);
  double prepare_drag(const ParticleStep<Real>& step, const State& spare, Tallies& tallies);
  void drag_all(const ParticleStep<Real>& step, const Kick& kick, const State& spare,
                double gas_speed, Tallies& tallies);
  Values drag_fields_of(const Inertial& kind, const State& spare) const;

  Workspace* work_;
  OrbitalAdvection<Real>* orbits_;
  std::vector<Particles>* kinds_;
  ParticleGrid grid_;
  std::vector<Particles*> tracers_;
  std::vector<Inertial> inertial_;
  std::optional<TracerFlow<Real>> tracer_flow_;
  std::optional<DustGravity> gravity_;
  std::optional<DragForecast<Real>> forecast_;
  Values primitives_;
  /// With feedback, these two lie in the memory of the forecast.
  Fields density_;
  Values loading_;
  std::int64_t steps_ = 0;
};

}  // namespace lodestone::mhd::detail
