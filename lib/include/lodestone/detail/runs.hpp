#pragma once

// How the loops share a range among threads.

#include "lodestone/backend.hpp"
#include "lodestone/range.hpp"

namespace lodestone::detail {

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
    const Index cell = unflatten_blocks(n, grid_);
    Index first = range_.begin + Index{cell.x * length, cell.y, cell.z, cell.block};
    if (range_.listed_blocks != nullptr) {
      first.block = range_.listed_blocks[first.block];
    }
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
      body(Index{x, run.first.y, run.first.z, run.first.block});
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
      total = combine(total, body(Index{x, run.first.y, run.first.z, run.first.block}));
    }
    return total;
  }
};

template <class... Properties, class T, class Item, class Combine>
T reduce_items(const char* label, std::int64_t count, T identity, const Item& item,
               Combine combine) {
  T total = identity;
  Kokkos::parallel_reduce(label, flat_policy<Properties...>(count),
                          Reducer<T, Item, Combine>{identity, item, combine}, total);
  return total;
}

}  // namespace lodestone::detail
