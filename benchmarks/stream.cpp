#include <lodestone/core.hpp>

#include "bench.hpp"

namespace bench {

/// The triad a = b + 3 c, on each rank, through the same loop pattern as the solvers.
Report stream(const Options& options) {
  using lodestone::Index;
  const int n = options.cells_or(256, 512);
  const lodestone::Range range{{}, {n, n, n}};
  const lodestone::Fields arrays("bench::stream", 3, range);
  lodestone::for_each(
      "bench::stream::fill", range, KOKKOS_LAMBDA(Index at) {
        arrays(1, at) = 0.1 * at.x + at.y;
        arrays(2, at) = 0.3 * at.z - at.x;
      });
  const auto triad = KOKKOS_LAMBDA(Index at) { arrays(0, at) = arrays(1, at) + 3 * arrays(2, at); };
  std::vector<double> rates =
      sample_rates(options, [&] { lodestone::for_each("bench::stream::triad", range, triad); });
  const int ranks = options.ranks.size();
  for (double& rate : rates) {
    rate *= static_cast<double>(range.size()) * ranks;
  }
  constexpr double bytes = 3 * sizeof(double);
  Report report;
  report.add("cells", n);
  report.add_samples("cell_steps_per_second", rates);
  report.add("bytes_per_cell", bytes);
  report.add("bytes_per_second", bytes * median(rates));
  return report;
}

}  // namespace bench
