#include "run/schedule.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace lodestone::detail {

double as_typed(double value) {
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::scientific, 14);
  std::from_chars(text.data(), written.ptr, value);
  return value;
}

double Schedule::next_after(double time) const {
  constexpr double never = std::numeric_limits<double>::infinity();
  if (!interval_) {
    return never;
  }
  const double interval = *interval_;
  const double passed = std::floor(time / interval);
  for (const double ahead : {0, 1, 2}) {
    const double multiple = as_typed((passed + ahead) * interval);
    const double next =
        std::abs(multiple - end_) <= 1e-9 * std::min(interval, end_) ? end_ : multiple;
    if (next > time && std::isfinite(passed)) {
      return next;
    }
  }
  return std::nextafter(time, never);
}

}  // namespace lodestone::detail
