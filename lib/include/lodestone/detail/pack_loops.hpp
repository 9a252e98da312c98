#pragma once

// Loops whose body computes a whole Pack of neighbours along x.

#include "lodestone/detail/pack_float.hpp"
#include "lodestone/detail/runs.hpp"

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

  LODESTONE_INLINE Index at() const { return at_; }
  LODESTONE_INLINE explicit operator bool() const { return bits_ != 0; }
  LODESTONE_INLINE bool has(int lane) const { return ((bits_ >> lane) & 1U) != 0; }

  LODESTONE_INLINE LanesOf within(const Range& range) const {
    const bool row_inside = at_.y >= range.begin.y && at_.y < range.end.y &&
                            at_.z >= range.begin.z && at_.z < range.end.z;
    LanesOf result = *this;
    result.bits_ &= row_inside ? span(range.begin.x, range.end.x) : 0U;
    return result;
  }

#ifdef KOKKOS_ENABLE_CUDA
  LODESTONE_INLINE Flags mask() const { return bits_ != 0; }

  /// Only for lanes that tested true.
  LODESTONE_INLINE void store(Real* address, Values value) const { *address = value; }

 private:
  LODESTONE_INLINE unsigned span(int first, int end) const { return at_.x >= first && at_.x < end; }
#else
  LODESTONE_INLINE Flags mask() const {
    return (lane_bits<Flags>(std::make_integer_sequence<int, count>{}) & static_cast<int>(bits_)) !=
           0;
  }

  LODESTONE_INLINE void store(Real* address, Values value) const {
    simd::store(address, value, bits_);
  }

 private:
  LODESTONE_INLINE unsigned span(int first, int end) const {
    const auto below = [this](int x) { return (1U << std::clamp(x - at_.x, 0, count)) - 1; };
    return below(end) & ~below(first);
  }
#endif

  Index at_;
  unsigned bits_;
};

using Lanes = LanesOf<double>;

template <class Real, class Body>
struct ForPacks {
  detail::Runs runs;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const detail::Run run = runs[n];
    for (Index at = run.first; at.x < run.end_x; at.x += width_of<Real>) {
      body(LanesOf<Real>(at, at.x, run.end_x));
    }
  }
};

template <class Real, class Body>
struct MaxOfPacks {
  detail::Runs runs;
  Body body;

  KOKKOS_FUNCTION double operator()(std::int64_t n) const {
    const detail::Run run = runs[n];
    PackOf<Real> largest{};
    for (Index at = run.first; at.x < run.end_x; at.x += width_of<Real>) {
      const LanesOf<Real> lanes(at, at.x, run.end_x);
      largest = lanes.mask() ? max(largest, body(lanes)) : largest;
    }
    return largest_lane(largest);
  }
};

/// Calls `body(Lanes)` for Packs that cover `range`.
template <class Real = double, class Body>
void for_each_pack(const char* label, const Range& range, const Body& body) {
  const detail::Runs runs(range);
  Kokkos::parallel_for(label, detail::flat_policy(runs.count()), ForPacks<Real, Body>{runs, body});
}

/// The largest of `body(Lanes) -> Pack` over `range`, for values that are not negative or NaN.
template <class Real = double, class Body>
double max_over_packs(const char* label, const Range& range, const Body& body) {
  const detail::Runs runs(range);
  return detail::reduce_items(label, runs.count(), 0.0, MaxOfPacks<Real, Body>{runs, body},
                              detail::Larger{});
}

}  // namespace lodestone::simd
