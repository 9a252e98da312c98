#pragma once

#include <array>
#include <limits>

#include "lodestone/detail/runs.hpp"
#include "lodestone/range.hpp"

namespace lodestone {

// Ways to combine values in `reduce`.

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

/// For arrays. It passes over a NaN.
struct EachLarger {
  template <std::size_t N>
  constexpr std::array<double, N> operator()(std::array<double, N> a,
                                             const std::array<double, N>& b) const {
    for (std::size_t n = 0; n < N; ++n) {
      a[n] = std::max(a[n], b[n]);
    }
    return a;
  }
};

/// Calls `body(Index)` on the device for each index of `range`, in no particular order.
template <class Body>
void for_each(const char* label, const Range& range, const Body& body) {
  const detail::Runs runs(range);
  Kokkos::parallel_for(label, flat_policy(runs.count()), detail::ForRun<Body>{runs, body});
}

/// Folds `body(Index) -> T` over `range` with `combine(T, T) -> T`, on this rank alone.
template <class T, class Body, class Combine>
T reduce(const char* label, const Range& range, T identity, const Body& body,
         const Combine& combine) {
  const detail::Runs runs(range);
  return detail::reduce_items(label, runs.count(), identity,
                              detail::ReduceRun<Body, Combine>{runs, body, combine}, combine);
}

template <class Body>
double sum_over(const char* label, const Range& range, const Body& body) {
  return reduce(label, range, 0.0, body, Add{});
}

/// NaN if any value is NaN.
template <class Body>
double max_over(const char* label, const Range& range, const Body& body) {
  return reduce(label, range, -std::numeric_limits<double>::infinity(), body, Larger{});
}

/// NaN if any value is NaN.
template <class Body>
double min_over(const char* label, const Range& range, const Body& body) {
  return reduce(label, range, std::numeric_limits<double>::infinity(), body, Smaller{});
}

struct Peak {
  double value;
  Index at;
};

namespace detail {

template <class Body>
struct PeakAt {
  Body body;
  KOKKOS_FUNCTION Peak operator()(Index at) const { return {body(at), at}; }
};

struct HigherPeak {
  constexpr Peak operator()(const Peak& a, const Peak& b) const {
    if (a.value != b.value) {
      return a.value > b.value ? a : b;
    }
    if (a.at.block != b.at.block) {
      return a.at.block < b.at.block ? a : b;
    }
    const int axis = a.at.z != b.at.z ? 2 : (a.at.y != b.at.y ? 1 : 0);
    return a.at[axis] < b.at[axis] ? a : b;
  }
};

}  // namespace detail

/// The largest value of `body(Index)`, which must not be NaN, and the first index that has it.
template <class Body>
Peak peak_over(const char* label, const Range& range, const Body& body) {
  return reduce(label, range, Peak{-std::numeric_limits<double>::infinity(), range.end},
                detail::PeakAt<Body>{body}, detail::HigherPeak{});
}

}  // namespace lodestone
