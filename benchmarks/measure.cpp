#include <fmt/format.h>

#include <cmath>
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

double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

}  // namespace

int Options::cells_or(int on_cpu, int on_gpu) const {
  return cells.value_or(std::is_same_v<DeviceMemory, Kokkos::HostSpace> ? on_cpu : on_gpu);
}

void Report::add(const std::string& name, double value) {
  entries_.emplace_back(name, std::isfinite(value) ? fmt::format("{:.6g}", value) : "null");
}

void Report::add(const std::string& name, const std::string& word) {
  entries_.emplace_back(name, '"' + word + '"');
}

void Report::add_samples(const std::string& name, const std::vector<double>& samples) {
  const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
  add(name, median(samples));
  add("spread", (*most - *least) / median(samples));
}

void Report::append(const Report& other) {
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
}

std::string Report::json() const {
  std::string text;
  for (const auto& [name, value] : entries_) {
    text += fmt::format("{}\"{}\": {}", text.empty() ? "{" : ", ", name, value);
  }
  return text + "}\n";
}

std::string Report::table() const {
  std::string text;
  for (const auto& [name, value] : entries_) {
    text += fmt::format("{:<44}{}\n", name, value);
  }
  return text;
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return 0.5 * (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]);
}

double seconds_for(int calls, const std::function<void()>& work) {
  Kokkos::fence();
  MPI_Barrier(MPI_COMM_WORLD);
  const Kokkos::Timer timer;
  for (int call = 0; call < calls; ++call) {
    work();
  }
  Kokkos::fence();
  return over_ranks(timer.seconds(), MPI_MAX);
}

std::vector<double> sample_rates(const Options& options, const std::function<void()>& work) {
  work();
  const int calls = static_cast<int>(std::min(options.seconds / seconds_for(1, work), 1e6)) + 1;
  std::vector<double> rates(static_cast<std::size_t>(options.repeats));
  for (double& rate : rates) {
    rate = calls / seconds_for(calls, work);
  }
  return rates;
}

double bytes_allocated_by(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto before = tools::get_callbacks();
  allocated_bytes = 0;
  tools::set_allocate_data_callback(count_bytes<1>);
  tools::set_deallocate_data_callback(count_bytes<-1>);
  work();
  tools::set_callbacks(before);
  return over_ranks(allocated_bytes, MPI_SUM);
}

}  // namespace bench
