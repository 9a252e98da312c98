#include <array>
#include <cstring>
#include <lodestone/core.hpp>

#include "bench.hpp"

namespace bench {
namespace {

using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

double allocated_bytes = 0;

template <int Sign>
void count_bytes(Kokkos::Tools::SpaceHandle space, const char* /*label*/, const void* /*address*/,
                 std::uint64_t size) {
  if (std::strcmp(space.name, DeviceMemory::name()) == 0) {
    allocated_bytes += Sign * static_cast<double>(size);
  }
}

}  // namespace

int Options::cells_or(int on_cpu, int on_gpu) const {
  return cells.value_or(std::is_same_v<DeviceMemory, Kokkos::HostSpace> ? on_cpu : on_gpu);
}

lodestone::Index Options::copies(int axes) const {
  std::array<int, 3> most_first{0, 0, axes == 3 ? 0 : 1};
  MPI_Dims_create(weak ? ranks.size() : 1, 3, most_first.data());
  return axes == 3 ? lodestone::Index{most_first[2], most_first[1], most_first[0]}
                   : lodestone::Index{most_first[1], most_first[0], 1};
}

double seconds_for(const Options& options, int calls, const std::function<void()>& work) {
  Kokkos::fence();
  options.ranks.barrier();
  const Kokkos::Timer timer;
  for (int call = 0; call < calls; ++call) {
    work();
  }
  Kokkos::fence();
  return options.ranks.reduce(timer.seconds(), lodestone::Reduction::max);
}

std::vector<double> sample_rates(const Options& options, const std::function<void()>& work) {
  work();
  const int calls =
      static_cast<int>(std::min(options.seconds / seconds_for(options, 1, work), 1e6)) + 1;
  std::vector<double> rates(static_cast<std::size_t>(options.repeats));
  for (double& rate : rates) {
    rate = calls / seconds_for(options, calls, work);
  }
  return rates;
}

double bytes_allocated_by(const Options& options, const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto before = tools::get_callbacks();
  allocated_bytes = 0;
  tools::set_allocate_data_callback(count_bytes<1>);
  tools::set_deallocate_data_callback(count_bytes<-1>);
  work();
  tools::set_callbacks(before);
  return options.ranks.reduce(allocated_bytes, lodestone::Reduction::sum);
}

}  // namespace bench
