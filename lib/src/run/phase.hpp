#pragma once

#include <chrono>
#include <map>
#include <string>

namespace lodestone::detail {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

using PhaseTimes = std::map<std::string, double, std::less<>>;

/// A Kokkos profiling region whose wall time, less that of the phases inside it, is added to
/// `times`. An inner phase reports where its outer one does.
class Phase {
 public:
  explicit Phase(const char* name, PhaseTimes* times = nullptr);
  ~Phase();
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;

 private:
  Phase* outer_;
  double* total_ = nullptr;
  PhaseTimes* times_;
  double inner_seconds_ = 0;
  Stopwatch watch_;
};

}  // namespace lodestone::detail
