#include "io/quantize.hpp"

#include <bit>
#include <cmath>

namespace lodestone::detail {
namespace {

constexpr int mantissa_bits = 52;

/// The largest power of two that does not exceed a normal, positive `x`.
double power_of_two_below(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) >> mantissa_bits << mantissa_bits);
}

}  // namespace

void quantize(std::span<double> values, ErrorBound bound) {
  if (bound.relative == 0 && bound.absolute == 0) {
    return;
  }
  for (double& value : values) {
    // Rounding to a multiple of `step` errs by half of it at most.
    const double step =
        2 * power_of_two_below(std::max(bound.absolute, bound.relative * std::abs(value)));
    const double rounded = std::nearbyint(value / step) * step;
    if (std::isfinite(rounded)) {
      value = rounded + 0.0;  // one zero packs better than two
    }
  }
}

}  // namespace lodestone::detail
