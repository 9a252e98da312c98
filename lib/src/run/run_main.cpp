#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "io/hdf5_queue.hpp"
#include "lodestone/app.hpp"
#include "lodestone/runtime.hpp"
#include "run/launch.hpp"
#include "run/machine.hpp"
#include "run/phase.hpp"
#include "run/threads.hpp"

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

/// Without mpirun, Open MPI would start a daemon, which needs ssh to be installed. And without the
/// daemon all processes would share one temporary folder, which each deletes under the others.
void prepare_for_no_launcher() {
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) {
    const char* temporary = std::getenv("TMPDIR");
    const std::string folder =
        std::string(temporary != nullptr && *temporary != 0 ? temporary : "/tmp") +
        "/lodestone-mpi." + std::to_string(getuid()) + "." + std::to_string(getpid());
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_orte_top_session_dir", folder.c_str(), 0);
  }
}

/// Before MPI has started, only the variables that launchers set can tell.
bool may_have_other_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) {
      return std::string_view(size) != "1";
    }
  }
  return std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK", "PMI_PORT", "SLURM_STEP_ID",
                                        "PALS_RANKID", "ALPS_APP_PE", "MPIRUN_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

/// Only background writers on several ranks call MPI from a second thread. Allowing for that slows
/// the messages of some libraries, and rules out some of their networks.
int thread_level_for(const detail::LaunchNeeds& needs) {
  return needs.writes_in_background && may_have_other_ranks() ? MPI_THREAD_MULTIPLE
                                                              : MPI_THREAD_FUNNELED;
}

/// A rank that cannot ask the others how they share its node takes one thread, and the GPU that its
/// number in the whole job suggests.
void start_kokkos_alone(int world_rank) {
  if (int gpus = on_gpu ? detail::gpu_count() : 0; gpus > 0) {
    setenv("KOKKOS_DEVICE_ID", std::to_string(world_rank % gpus).c_str(), 0);
  }
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    setenv("KOKKOS_NUM_THREADS", "1", 0);
  }
  Kokkos::initialize();
}

}  // namespace

std::string version() { return LODESTONE_VERSION; }

bool Runtime::mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

Runtime::Runtime(MPI_Comm ranks) : owns_mpi_(!mpi_is_running() && may_have_other_ranks()) {
  detail::disable_hdf5_cleanup();
  if (owns_mpi_) {
    prepare_for_no_launcher();
    int thread_level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &thread_level);
  }
  int world_rank = 0;
  if (mpi_is_running()) {
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size_);
  }
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  if (const Communicator present(ranks); present.size() == world_size_) {
    detail::choose_gpu(present, 0);
    detail::start_kokkos(present.node());
  } else {
    start_kokkos_alone(world_rank);
  }
}

Runtime::~Runtime() {
  Kokkos::finalize();
  if (owns_mpi_ && mpi_is_running()) {
    MPI_Finalize();
  }
}

void Runtime::abort_other_ranks() const {
  if (world_size_ > 1 && mpi_is_running()) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

int run_main(int argc, char** argv, const std::function<int()>& body) {
  return detail::launch(argc, argv, {}, body);
}

int detail::launch(int argc, char** argv, const LaunchNeeds& needs,
                   const std::function<int()>& body) {
  // A write past a file-size limit should fail with a message, not kill the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  prepare_for_no_launcher();
  disable_hdf5_cleanup();
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, thread_level_for(needs), &thread_level);
  const Communicator world(MPI_COMM_WORLD);
  choose_gpu(world, needs.io_ranks);
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  const auto with_kokkos = [&] {
    start_kokkos(world.node());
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
