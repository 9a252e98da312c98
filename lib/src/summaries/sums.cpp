#include "summaries/sums.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

Range flattened(const Range& range, int axis) {
  return range.with(axis, range.begin[axis], range.begin[axis] + 1);
}

void sum_along(const Fields& values, int axis, const Fields& sums) {
  const int count = values.range().extent()[axis];
  for_each(
      "lodestone::summary::sum", sums.range(), KOKKOS_LAMBDA(Index at) {
        double sum = 0;
        for (int n = 0; n < count; ++n) {
          sum += values(0, at + along(axis, n));
        }
        sums(0, at) = sum;
      });
}

}  // namespace

std::vector<double> sum_across(const Fields& values, int axis) {
  if (values.range().empty()) {
    return {};
  }
  // The slower axis goes first, so that neighbouring threads read neighbouring values.
  const int slower = axis == 2 ? 1 : 2;
  const int faster = 3 - axis - slower;
  const Fields plane("lodestone::summary::plane", 1, flattened(values.range(), slower));
  sum_along(values, slower, plane);
  const Range line = flattened(plane.range(), faster);
  const Kokkos::View<double*, PinnedSpace> sums("lodestone::summary::line",
                                                static_cast<std::size_t>(line.size()));
  sum_along(plane, faster, Fields(sums.data(), 1, line));
  Kokkos::fence();
  return {sums.data(), sums.data() + sums.size()};
}

}  // namespace lodestone::detail
