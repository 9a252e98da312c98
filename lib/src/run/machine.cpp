#include "run/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "lodestone/detail/backend.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace lodestone::detail {
namespace {

/// Batch systems enforce a job's memory through the control group of the process or one above it.
double control_group_limit() {
  double limit = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) {
      continue;
    }
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::filesystem::path folder = root;
    for (const auto& part : std::filesystem::path(line.replace(0, line.rfind(':') + 1, 1, '.'))) {
      folder /= part;
      if (double bytes = 0;
          std::ifstream(folder / (unified ? "memory.max" : "memory.limit_in_bytes")) >> bytes) {
        limit = std::min(limit, bytes);
      }
    }
  }
  return limit;
}

int usable_cores() {
#ifdef __linux__
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return CPU_COUNT(&cores);
  }
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

void set_unless_set(const char* name, int value) { setenv(name, std::to_string(value).c_str(), 0); }

}  // namespace

bool mpi_accepts_device_pointers() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  const char* cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return cray != nullptr && std::string_view(cray) == "1";
#endif
}

bool mpi_allows_threads() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

double host_memory() {
  return std::min(
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
      control_group_limit());
}

double gpu_memory() {
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return static_cast<double>(free);
#else
  return 0;
#endif
}

void share_node(const Communicator& node) {
#ifdef KOKKOS_ENABLE_CUDA
  if (int gpus = 0; cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0) {
    set_unless_set("KOKKOS_DEVICE_ID", node.rank() % gpus);
  }
#endif
  if (std::getenv("OMP_NUM_THREADS") == nullptr && node.size() > 1) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / node.size();
    set_unless_set("KOKKOS_NUM_THREADS", std::clamp(share, 1, usable_cores()));
  }
  set_unless_set("KOKKOS_DISABLE_WARNINGS", 1);
}

std::string describe_backend() {
  const std::string name = ExecutionSpace::name();
  return on_gpu ? name
                : name + " with " + std::to_string(ExecutionSpace().concurrency()) + " thread(s)";
}

}  // namespace lodestone::detail
