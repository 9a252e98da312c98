#include <fmt/format.h>

#include <fstream>
#include <lodestone/core.hpp>

#include "bench.hpp"

namespace bench {
namespace {

std::string processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) {
      return line.substr(std::min(line.find(':') + 2, line.size()));
    }
  }
  return "unknown";
}

}  // namespace

Report machine() {
  Report report;
  report.add("processor", processor());
#ifdef KOKKOS_ENABLE_CUDA
  report.add("gpu", Kokkos::Cuda().cuda_device_prop().name);
  report.add("nvcc", fmt::format("{}.{}", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__));
#endif
  report.add("compiler", LODESTONE_COMPILER);
  report.add("kokkos", fmt::format("{}.{}.{}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                                   KOKKOS_VERSION % 100));
  report.add("lodestone", lodestone::version());
  return report;
}

}  // namespace bench
