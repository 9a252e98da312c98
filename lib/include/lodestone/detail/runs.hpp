#pragma once

#include "lodestone/detail/backend.hpp"
#include "lodestone/range.hpp"

namespace lodestone::detail {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t group) {
  return (count + group - 1) / group;
}

/// Element `n` of a box of this extent, x fastest.
LODESTONE_INLINE Index unflatten(std::int64_t n, Index extent) {
  if ((n >> 32) == 0) {  // 64-bit division is several times slower on a GPU
    const auto small = static_cast<std::uint32_t>(n);
    const auto nx = static_cast<std::uint32_t>(extent.x);
    const auto ny = static_cast<std::uint32_t>(extent.y);
    const std::uint32_t row = small / nx;
    return {static_cast<int>(small % nx), static_cast<int>(row % ny), static_cast<int>(row / ny)};
  }
  const std::int64_t row = n / extent.x;
  return {static_cast<int>(n % extent.x), static_cast<int>(row % extent.y),
          static_cast<int>(row / extent.y)};
}

/// Consecutive indices along x that one thread visits.
struct Run {
  Index first;
  int end_x;
};

/// Cuts a range into runs: single indices on a GPU, so that accesses coalesce, and rows on a CPU.
class Runs {
 public:
  explicit Runs(const Range& range) : range_(range), grid_(range.extent()) {
    grid_.x = static_cast<int>(divide_up(grid_.x, length));
  }

  std::int64_t count() const { return range_.empty() ? 0 : Range{{}, grid_}.size(); }

  LODESTONE_INLINE Run operator[](std::int64_t n) const {
    const Index cell = unflatten(n, grid_);
    const Index first = range_.begin + Index{cell.x * length, cell.y, cell.z};
    return {first, on_gpu ? first.x + 1 : std::min(first.x + length, range_.end.x)};
  }

 private:
  static constexpr int length = on_gpu ? 1 : 1024;
  Range range_;
  Index grid_;
};

template <class Body>
struct ForRun {
  Runs runs;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const Run run = runs[n];
    LODESTONE_INDEPENDENT
    for (int x = run.first.x; x < run.end_x; ++x) {
      body(Index{x, run.first.y, run.first.z});
    }
  }
};

template <class Body, class Combine>
struct ReduceRun {
  Runs runs;
  Body body;
  Combine combine;

  KOKKOS_FUNCTION auto operator()(std::int64_t n) const {
    const Run run = runs[n];
    auto total = body(run.first);
    for (int x = run.first.x + 1; x < run.end_x; ++x) {
      total = combine(total, body(Index{x, run.first.y, run.first.z}));
    }
    return total;
  }
};

template <class T, class Item, class Combine>
T reduce_items(const char* label, std::int64_t count, T identity, const Item& item,
               Combine combine) {
  T total = identity;
  Kokkos::parallel_reduce(label, flat_policy(count),
                          Reducer<T, Item, Combine>{identity, item, combine}, total);
  return total;
}

struct Add {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

// Both keep a NaN, so that a reduction cannot hide one.
struct Larger {
  constexpr double operator()(double a, double b) const { return a >= b || a != a ? a : b; }
};

struct Smaller {
  constexpr double operator()(double a, double b) const { return a <= b || a != a ? a : b; }
};

}  // namespace lodestone::detail
