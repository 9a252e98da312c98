#pragma once

#include <mpi.h>

namespace lodestone {

/// Starts MPI and Kokkos, and ends them, for a host that cannot give its `main` to run_main, such
/// as an interpreter. A process has one in its life, which must outlast every Simulation.
class Runtime {
 public:
  /// Collective over `ranks`. If they are all of the job's, they share each node's cores and GPUs
  /// as in run_main; otherwise each takes one thread, or OMP_NUM_THREADS. MPI is left to the host
  /// if that has started it, and a process without other ranks goes without it.
  explicit Runtime(MPI_Comm ranks = MPI_COMM_WORLD);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Whether MPI has been initialised, by anyone, and not yet finalised.
  static bool mpi_is_running();

  /// Ends the whole job, if it has other ranks, which would wait for this one for ever.
  void abort_other_ranks() const;

 private:
  bool owns_mpi_;
  int world_size_ = 1;
};

}  // namespace lodestone
