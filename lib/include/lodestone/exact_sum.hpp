#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "lodestone/domain.hpp"
#include "lodestone/loops.hpp"
#include "lodestone/pack.hpp"

namespace lodestone {

/// Sums over the mesh that have the same bits on any ranks and threads, for results that act back
/// on the state. The terms are rounded to integers on one scale, which the largest of them sets.
template <int Count>
class ExactSum {
 public:
  using Terms = std::array<double, Count>;

  /// Collective. The sums of `body(Index) -> Terms` over all cells; NaN if a term is not finite.
  template <class Body>
  Terms operator()(const char* label, const Domain& domain, const Body& body) {
    const int bits = 61 - std::ilogb(domain.cell_count());
    // The scale of the last sum is a guess, which nearly always spares a second pass.
    while (true) {
      const Partial own = reduce(
          label, domain.block().interior(), Partial{},
          Rounded<Body>{body, std::ldexp(1.0, bits - exponent_), std::ldexp(1.0, bits)}, Add{});
      const Partial all = add_up(own, domain.communicator());
      Terms sums;
      if (!std::isfinite(all.largest)) {
        sums.fill(std::nan(""));
        return sums;
      }
      if (const int needed = exponent_above(all.largest); needed != exponent_) {
        exponent_ = needed;
        continue;
      }
      for (int n = 0; n < Count; ++n) {
        sums.at(n) = std::ldexp(static_cast<double>(all.sums.at(n)), exponent_ - bits);
      }
      return sums;
    }
  }

  struct Partial {
    std::array<std::int64_t, Count> sums{};
    double largest = 0;

    friend constexpr Partial operator+(Partial a, const Partial& b) {
      for (int n = 0; n < Count; ++n) {
        a.sums[n] += b.sums[n];
      }
      a.largest = a.largest > b.largest ? a.largest : b.largest;
      return a;
    }
  };

  template <class Body>
  struct Rounded {
    Body body;
    double scale;
    double limit;  ///< keeps the integers from overflowing while the scale is wrong

    KOKKOS_FUNCTION Partial operator()(Index at) const {
      const Terms terms = body(at);
      Partial result;
      for (int n = 0; n < Count; ++n) {
        const double size = terms[n] == terms[n] ? simd::abs(terms[n]) : HUGE_VAL;
        result.largest = size > result.largest ? size : result.largest;
        result.sums[n] = size * scale < limit ? static_cast<std::int64_t>(terms[n] * scale) : 0;
      }
      return result;
    }
  };

 private:
  static Partial add_up(const Partial& own, const Communicator& ranks) {
    Partial all;
    for (const Partial& part : ranks.gather(own)) {
      all = all + part;
    }
    return all;
  }

  /// A multiple of 4, so that it seldom changes.
  static int exponent_above(double value) {
    return 4 * static_cast<int>(std::floor(std::ilogb(std::max(value, 1e-270)) / 4.0)) + 4;
  }

  int exponent_ = 0;
};

}  // namespace lodestone
