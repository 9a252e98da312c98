#pragma once

#include <optional>

namespace lodestone::detail {

/// To 15 digits, so that 3 times 0.1 is the 0.3 that a user would type.
double as_typed(double value);

/// The multiples of an interval. It holds no state, so a changed interval takes effect at once.
class Schedule {
 public:
  Schedule() = default;
  /// A multiple within rounding of `end` is moved onto it.
  Schedule(std::optional<double> interval, double end) : interval_(interval), end_(end) {}

  bool has_interval() const { return interval_.has_value(); }

  /// The first multiple later than `time`; infinity without an interval.
  double next_after(double time) const;

  bool falls_in(double after, double until) const { return next_after(after) <= until; }

 private:
  std::optional<double> interval_;
  double end_ = 0;
};

}  // namespace lodestone::detail
