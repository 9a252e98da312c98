#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>
#include <string>

#include "lodestone/domain.hpp"
#include "lodestone/input.hpp"
#include "lodestone/solver.hpp"

namespace lodestone {
namespace detail {
class NamedFields;
}

struct RunOptions {
  MPI_Comm communicator = MPI_COMM_WORLD;
  /// A checkpoint to resume from, or "auto" for the newest whole one in the output directory.
  std::string restart{};
  /// Where the first rank logs; null for silence.
  std::ostream* log = &std::cout;
  /// Polled after each step. True on any rank ends the run with a checkpoint.
  std::function<bool()> stop_requested{};
  /// True if the caller wants only the files, and not the state. A run that has finished is then
  /// not repeated even if it kept no last checkpoint, and a requested stop without one is a
  /// RunError.
  bool only_files = false;
  /// True holds back a new run's first outputs until its first step, so that they show a state
  /// that the caller has set.
  bool defer_first_outputs = false;
};

/// The run loop: steps a solver, and logs and writes what the input asks for. Kokkos must be
/// initialised for its whole life. All calls but the accessors are collective. An exception may
/// reach one rank only, so a program with several ranks should answer it with MPI_Abort.
class Simulation {
 public:
  /// Reads the input, sets or restores the state, and writes the first outputs. On a dedicated I/O
  /// rank it returns, finished, when the run is over.
  Simulation(const Input& input, const SolverFactory& make_solver, const RunOptions& options = {});
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Validates the input without allocating, and returns the settings and the memory needed.
  static std::string check(const Input& input, const SolverFactory& make_solver,
                           const RunOptions& options = {});

  /// Takes one step and writes the outputs that fall due. After the last step all files are whole.
  void step();
  /// The same, but the step ends exactly at `until` if it would pass it, unless its length is
  /// fixed.
  void step(double until);
  void run();
  /// Ends the run where it stands, with the last files that `time.max_steps` would give it.
  void stop();
  bool finished() const;

  double time() const;
  std::int64_t steps() const;

  /// False on a dedicated I/O rank, which has no domain or solver.
  bool computes() const;
  Domain& domain();
  Solver& solver();
  /// The solver's, with the fields of [output.derived].
  const Declaration& declaration() const;
  /// For <lodestone/whole_fields.hpp>, which gives those fields.
  detail::NamedFields& named_fields();

  /// Call after writing to `domain().state()`.
  void state_changed();
  void checkpoint();
  /// Waits until all files are whole. HDF5 is then free for the caller until the next step.
  void flush();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lodestone
