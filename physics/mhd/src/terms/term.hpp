#pragma once

#include <memory>
#include <vector>

#include "registers.hpp"
#include "scheme/positivity.hpp"
#include "tallies.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// What a term that takes a step of its own is given.
template <class Real>
struct SplitStep {
  const Registers<Real>& registers;
  const Positivity<Real>& positivity;
  double time;
  double dt;
};

/// A part of the equations beyond ideal flow. Its constructor asks the Workspace for the arrays
/// that it shares with the sweep. All calls but `step_rate` are collective.
template <class Real>
class Term {
 public:
  using State = BasicFields<Real>;

  virtual ~Term() = default;

  /// Whether `prepare`, `before_sweep` or `step_rate` read ghost cells. `add` always may.
  virtual bool reads_ghosts_first() const { return false; }
  /// Whether a stage that has lost positivity must be mended before the term sees it.
  virtual bool needs_sound_stages() const { return false; }

  /// For each state that a stage starts from, or whose longest step is wanted.
  virtual void prepare(const State& /*u*/, double /*time*/, Tallies& /*tallies*/) {}
  /// Sets the arrays that the sweep reads.
  virtual void before_sweep(const Stage<Real>& /*stage*/) {}
  /// Adds the term to `stage.out`, after the sweep. A stage that is mended calls it again.
  virtual void add(const Stage<Real>& /*stage*/, Tallies& /*tallies*/) {}
  /// Once a stage stands. The step's result keeps `share` of it, and the next state is at `later`.
  virtual void accept(const Stage<Real>& /*stage*/, double /*share*/, double /*later*/,
                      Tallies& /*tallies*/) {}
  /// Changes `u` in place after all stages, at the `time` at which the step ends.
  virtual void end_step(const State& /*u*/, double /*time*/, double /*dt*/) {}

  /// For a term that steps apart from the stages, before and after them. It moves `u` to the spare
  /// register that holds the result, and returns false if a cell is beyond mending.
  virtual bool take_split_step(State& /*u*/, const SplitStep<Real>& /*step*/,
                               Tallies& /*tallies*/) {
    return true;
  }

  /// The inverse of the longest step that the term allows on this rank, from a prepared state.
  /// Unless `each_cell` is empty, it gets the term's own rate in every cell.
  virtual double step_rate(const State& /*u*/, double /*time*/, Values /*each_cell*/) const {
    return 0;
  }
  /// Whether that rate adds the term's to the waves' own, with their check of the cells.
  virtual bool rate_includes_waves() const { return false; }
  /// For a term with a `step_rate`: the subject of "... limits the step".
  virtual const char* name() const { return ""; }

  /// Its columns of history.csv, for a prepared state.
  virtual std::vector<Diagnostic> columns(const State& /*u*/) { return {}; }

  /// The potential of the gas's own gravity, for the term that has it.
  virtual Fields potential() const { return {}; }
};

template <class Real>
using Terms = std::vector<std::unique_ptr<Term<Real>>>;

/// An entry in the list of all terms.
struct TermKind {
  bool (*is_chosen)(const Settings&);
  /// The memory that the term takes, at most.
  double (*bytes)(const Settings&, const Block&);
  std::unique_ptr<Term<double>> (*make_wide)(Workspace&);
  std::unique_ptr<Term<float>> (*make_narrow)(Workspace&);

  /// For a class with the static functions `is_chosen` and `bytes`.
  template <template <class> class Kind>
  static TermKind of() {
    return {Kind<double>::is_chosen, Kind<double>::bytes, make<Kind, double>, make<Kind, float>};
  }

  template <template <class> class Kind, class Real>
  static std::unique_ptr<Term<Real>> make(Workspace& work) {
    return std::make_unique<Kind<Real>>(work);
  }
};

/// Collective. The terms that the settings choose, in the order in which they act.
template <class Real>
Terms<Real> make_terms(Workspace& work);
double term_bytes(const Settings& settings, const Block& block);

/// The memory of fields that `Workspace::allocate` gives.
inline double bytes_of_fields(int count, const Block& block) {
  return sizeof(double) * static_cast<double>(count * block.allocated().size());
}

}  // namespace lodestone::mhd::detail
