#pragma once

#include <memory>

#include "lodestone/solver.hpp"
#include "settings.hpp"
#include "tallies.hpp"

namespace lodestone::mhd::detail {

/// Takes steps in one precision, and owns the memory that they need beyond the state.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Both return the longest stable step from the state that they leave, or NaN if it is unsound.
  virtual double adopt_state(double time, Tallies& tallies) = 0;
  virtual double advance(double time, double dt, Tallies& tallies) = 0;
  /// Puts back the state from before the last `advance`. `adopt_state` must follow.
  virtual void undo() = 0;

  /// Once the last `advance` stands: moves the particles through it. Takes and returns the longest
  /// stable step.
  virtual double move_particles(double time, double dt, double next_dt, Tallies& tallies) = 0;
  /// Collective. Places the particles of a new run.
  virtual void seed_particles() = 0;
  /// Collective. Sets the cells of `out` to the mass per volume of one kind.
  virtual void find_particle_density(std::size_t kind, double time, const Fields& out) = 0;

  /// Lets the resets act on the domain's state, at the start of a new run.
  virtual void reset_start() = 0;
  /// Collective. Makes sure that the domain's state has its ghosts.
  virtual void provide_ghosts(double time) = 0;
  /// Collective. The sums over the mesh and the columns of the terms, for that state.
  virtual std::vector<Diagnostic> columns() = 0;
  /// For checkpoints: what the particles need beyond themselves, as `amounts` say.
  virtual std::vector<OwnArray> own_state(const Scalars& amounts) const = 0;
  /// One field that is free until the next step.
  virtual Fields scratch() = 0;
  /// A line for the log, or nothing.
  virtual std::string remark() const = 0;

  /// The cell of this rank that is not physical, or else the one that allows the shortest step.
  virtual Fault find_fault(double time) = 0;
  /// That of self-gravity. No fields if there is none.
  virtual Fields potential() const = 0;
};

/// Collective. `particles` are those of the settings, and outlive it.
std::unique_ptr<Stepper> make_stepper(const Settings& settings, Domain& domain,
                                      std::vector<Particles>& particles);
double stepper_bytes(const Settings& settings, const Block& block);

}  // namespace lodestone::mhd::detail
