#pragma once

// What Python asks of the library, in standard types alone. The bindings then need not see Kokkos,
// and so never go through nvcc.

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lodestone::python {

/// An MPI communicator as Fortran names it, which is an integer in every MPI. None is all ranks.
using Ranks = std::optional<int>;

/// Starts MPI and Kokkos for the process, before its first Run.
void start(Ranks ranks);
/// Ends them, once every Run has been released.
void finish();
/// Ends the whole job if it has other ranks.
void abort_other_ranks();
bool mpi_is_running();

struct Request {
  std::string program;
  std::string file;       ///< empty for none
  std::string overrides;  ///< as TOML
  std::string restart;
  Ranks ranks;
};

/// A Simulation of one of the programs. Shapes and coordinates are in the order x, y, z.
class Run {
 public:
  explicit Run(const Request& request);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Frees the simulation now, without waiting for Python to drop its last reference.
  void release();

  void step(double until);
  void stop();
  void checkpoint();
  void flush();
  bool finished() const;
  double time() const;
  std::int64_t steps() const;
  std::optional<double> fixed_dt() const;

  /// The settings in force, as TOML.
  std::string settings() const;
  /// What has been logged since the last call.
  std::string take_log();

  int rank() const;
  int ranks() const;
  /// Collective. The largest number that any rank gives.
  int largest(int number) const;

  /// The unit of each field that can be read.
  std::map<std::string, std::string> units() const;
  std::vector<std::string> settable() const;
  /// Throws an InputError unless the field can be set.
  void require_settable(const std::string& name) const;
  /// Where a field's values lie along each axis. An empty name stands for the cells' centres.
  std::array<std::vector<double>, 3> coordinates(const std::string& name, int level) const;
  void read(const std::string& name, int level, std::span<double> values) const;
  void set(const std::map<std::string, std::span<const double>>& values);

 private:
  struct Parts;
  Parts& parts() const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace lodestone::python
