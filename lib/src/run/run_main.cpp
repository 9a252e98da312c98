#include <Kokkos_Core.hpp>
#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "io/hdf5_queue.hpp"
#include "lodestone/app.hpp"
#include "run/machine.hpp"
#include "run/phase.hpp"

namespace lodestone {
namespace {

/// How long a failed rank waits to learn whether the others have failed too.
constexpr double patience_seconds = 3;

struct Outcome {
  int status = 0;
  std::string error;
};

Outcome attempt(const std::function<int()>& body) {
  try {
    return {body(), ""};
  } catch (const InputError& error) {
    return {2, std::string("error: ") + error.what() + "\n"};
  } catch (const std::exception& error) {
    return {1, std::string("error: ") + error.what() + "\n"};
  }
}

bool all_ranks_arrive(const Communicator& world, bool patient) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(world.handle(), &request);
  int arrived = 0;
  for (const detail::Stopwatch watch;
       arrived == 0 && (patient || watch.seconds() < patience_seconds);) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

/// Prints one message if every rank has ended, and otherwise aborts those that are left waiting.
int agree_on(const Outcome& outcome, const Communicator& world) {
  if (!all_ranks_arrive(world, outcome.error.empty())) {
    std::cerr << outcome.error;
    MPI_Abort(world.handle(), outcome.status);
  }
  const std::string first = world.first_nonempty(outcome.error);
  if (world.rank() == 0) {
    std::cerr << first;
  }
  return static_cast<int>(world.reduce(outcome.status, Reduction::max));
}

}  // namespace

std::string version() { return LODESTONE_VERSION; }

int run_main(int argc, char** argv, const std::function<int()>& body) {
  // A write past a file-size limit should fail with a message, not kill the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Without mpirun, Open MPI would otherwise start a daemon, which needs ssh to be installed.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  detail::disable_hdf5_cleanup();
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &thread_level);
  const Communicator world(MPI_COMM_WORLD);
  detail::share_node(world.node());
  const auto with_kokkos = [&] {
    Kokkos::initialize();
    return body();
  };
  const int status = agree_on(attempt(with_kokkos), world);
  if (Kokkos::is_initialized()) {
    Kokkos::finalize();
  }
  MPI_Finalize();
  return status;
}

}  // namespace lodestone
