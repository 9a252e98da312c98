#pragma once

// Loops whose body computes a whole Pack of neighbours along x.

#include <array>

#include "lodestone/loops.hpp"
#include "lodestone/pack.hpp"

namespace lodestone::simd {

/// The lanes of the Pack at `at()` whose results count. The others compute on whatever they find.
template <class Real>
class LanesOf {
 public:
  using Values = PackOf<Real>;
  using Flags = decltype(Values{} < Values{});
  static constexpr int count = width_of<Real>;

  /// The lanes with first <= x < end.
  LODESTONE_INLINE LanesOf(Index at, int first, int end) : at_(at), bits_(span(first, end)) {}

  LODESTONE_INLINE static LanesOf all_or_none(Index at, bool all) {
    LanesOf lanes(at, at.x, at.x);
    lanes.bits_ = all ? (1U << count) - 1 : 0;
    return lanes;
  }

  LODESTONE_INLINE Index at() const { return at_; }
  LODESTONE_INLINE explicit operator bool() const { return bits_ != 0; }
  LODESTONE_INLINE bool all() const { return bits_ == (1U << count) - 1; }
  LODESTONE_INLINE bool has(int lane) const { return ((bits_ >> lane) & 1U) != 0; }

  LODESTONE_INLINE LanesOf within(const Range& range) const {
    const bool row_inside = at_.y >= range.begin.y && at_.y < range.end.y &&
                            at_.z >= range.begin.z && at_.z < range.end.z;
    LanesOf result = *this;
    result.bits_ &= row_inside ? span(range.begin.x, range.end.x) : 0U;
    return result;
  }

  /// The lanes that lie below `end` on every axis.
  LODESTONE_INLINE LanesOf below(Index end) const {
    LanesOf result = *this;
    result.bits_ &= at_.y < end.y && at_.z < end.z ? span(at_.x, end.x) : 0U;
    return result;
  }

  LODESTONE_INLINE Flags mask() const { return mask_of<Flags>(bits_); }

  /// The first lane goes to `address`, of either precision. Only for lanes that tested true.
  template <class Stored>
  LODESTONE_INLINE void store(Stored* address, Values value) const {
    simd::store(address, value, bits_);
  }

 private:
  LODESTONE_INLINE unsigned span(int first, int end) const {
    if constexpr (count == 1) {
      return at_.x >= first && at_.x < end;
    } else {
      const auto before = [this](int x) { return (1U << std::clamp(x - at_.x, 0, count)) - 1; };
      return before(end) & ~before(first);
    }
  }

  Index at_;
  unsigned bits_;
};

using Lanes = LanesOf<double>;

}  // namespace lodestone::simd

namespace lodestone::detail {

template <class Real, class Body>
struct ForPacks {
  Runs runs;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const Run run = runs[n];
    for (Index at = run.first; at.x < run.end_x; at.x += simd::width_of<Real>) {
      body(simd::LanesOf<Real>(at, at.x, run.end_x));
    }
  }
};

/// Gives each block of a GPU's threads a brick of cells, whose neighbours then share its cache. The
/// bricks climb along z in strips of a few rows, which are small enough for the cache of the
/// device.
template <class Body>
struct ForBricks {
  static constexpr int wide = 32;
  static constexpr int rows = 8;
  static constexpr int threads = wide * rows;
  static constexpr int bricks_per_strip = 8;

  Range range;
  int deep;      ///< the rows of a brick along y: 1, 2 or 4. The others lie above them.
  Index bricks;  ///< of one strip
  Body body;

  KOKKOS_FUNCTION void operator()(int team, int block, double* /*scratch*/) const {
    const int row = rank_in_team() / wide;
    const int shift = deep / 2;
    const Index brick = unflatten(team, bricks);
    const int strip = brick.z / bricks.z;
    Index at = range.begin + Index{brick.x * wide + rank_in_team() % wide,
                                   (strip * bricks.y + brick.y) * deep + (row & (deep - 1)),
                                   ((brick.z - strip * bricks.z) * rows + row) >> shift, block};
    if (range.listed_blocks != nullptr) {
      at.block = range.listed_blocks[at.block];
    }
    if (range.contains(at)) {
      body(simd::Lanes(at, at.x, at.x + 1));
    }
  }
};

/// Folds the Packs of a run lane by lane, and then the lanes.
template <class Real, class Body>
struct MaxOfPacks {
  Runs runs;
  Body body;

  KOKKOS_FUNCTION double operator()(std::int64_t n) const {
    const Run run = runs[n];
    simd::PackOf<Real> largest{};
    for (Index at = run.first; at.x < run.end_x; at.x += simd::width_of<Real>) {
      const simd::LanesOf<Real> lanes(at, at.x, run.end_x);
      largest = lanes.mask() ? simd::max(largest, body(lanes)) : largest;
    }
    return simd::largest_lane(largest);
  }
};

template <std::size_t N, class Body>
struct MaximaOfPacks {
  Runs runs;
  Body body;

  KOKKOS_FUNCTION std::array<double, N> operator()(std::int64_t item) const {
    const Run run = runs[item];
    std::array<simd::Pack, N> largest{};
    for (Index at = run.first; at.x < run.end_x; at.x += simd::width) {
      const simd::Lanes lanes(at, at.x, run.end_x);
      const std::array<simd::Pack, N> values = body(lanes);
      for (std::size_t n = 0; n < N; ++n) {
        largest[n] = lanes.mask() ? simd::max(values[n], largest[n]) : largest[n];
      }
    }
    std::array<double, N> result{};
    for (std::size_t n = 0; n < N; ++n) {
      result[n] = simd::largest_lane(largest[n]);
    }
    return result;
  }
};

}  // namespace lodestone::detail

namespace lodestone::simd {

/// Calls `body(Lanes)` for Packs that cover `range`. `Properties` go to the Kokkos policy.
template <class Real = double, class... Properties, class Body>
void for_each_pack(const char* label, const Range& range, const Body& body) {
  const detail::Runs runs(range);
  Kokkos::parallel_for(label, flat_policy<Properties...>(runs.count()),
                       detail::ForPacks<Real, Body>{runs, body});
}

/// As `for_each_pack`, in an order that suits a wide stencil over many fields. `Blocks` blocks of
/// 256 threads are to fit on a GPU's multiprocessor.
template <int Blocks, class Body>
void for_each_stencil(const char* label, const Range& range, const Body& body) {
  if constexpr (on_gpu) {
    using Kernel = detail::ForBricks<Body>;
    if (range.empty()) {
      return;
    }
    // One kernel serves every shape, since another would round in its own way.
    const Index n = range.extent();
    const int deep = n.y > 2 ? 4 : n.y;
    const std::int64_t rows = divide_up(n.y, deep);
    const std::int64_t strips = divide_up(rows, Kernel::bricks_per_strip);
    const Index bricks{static_cast<int>(divide_up(n.x, Kernel::wide)),
                       static_cast<int>(divide_up(rows, strips)),
                       static_cast<int>(divide_up(n.z, Kernel::rows / deep))};
    const auto teams = static_cast<int>(strips * Range{{}, bricks}.size());
    detail::launch_teams<Kernel::threads, Blocks, 0>(label, teams, range.blocks(),
                                                     Kernel{range, deep, bricks, body});
  } else {
    for_each_pack(label, range, body);
  }
}

/// The largest of `body(Lanes) -> Pack` over `range`, for values that are not negative or NaN.
template <class Real = double, class... Properties, class Body>
double max_over_packs(const char* label, const Range& range, const Body& body) {
  const detail::Runs runs(range);
  return detail::reduce_items<Properties...>(label, runs.count(), 0.0,
                                             detail::MaxOfPacks<Real, Body>{runs, body}, Larger{});
}

/// The largest of each of `body(Lanes) -> std::array<Pack, N>`, and at least 0. It passes over NaN.
template <std::size_t N, class Body>
std::array<double, N> maxima_over_packs(const char* label, const Range& range, const Body& body) {
  const detail::Runs runs(range);
  return detail::reduce_items(label, runs.count(), std::array<double, N>{},
                              detail::MaximaOfPacks<N, Body>{runs, body}, EachLarger{});
}

}  // namespace lodestone::simd
