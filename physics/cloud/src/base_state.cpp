#include "base_state.hpp"

namespace lodestone::cloud::detail {
namespace {

/// A pressure of about 3 Pa.
constexpr double least_exner = 0.05;

Level interpolate(const Level& lower, const Level& upper, double height) {
  const double share = (height - lower.height) / (upper.height - lower.height);
  const auto at = [&](double Level::* value) {
    return std::lerp(lower.*value, upper.*value, share);
  };
  return {height,
          at(&Level::potential_temperature),
          at(&Level::vapour),
          at(&Level::liquid),
          at(&Level::u),
          at(&Level::v)};
}

/// In steps short enough for the trapezoid rule.
double exner_at(double height, double exner, Level lower, Level upper, bool dry) {
  if (dry) {
    lower.vapour = lower.liquid = upper.vapour = upper.liquid = 0;
  }
  const int steps = static_cast<int>((height - lower.height) / 100) + 1;
  Level last = lower;
  for (int step = 1; step <= steps; ++step) {
    const Level next =
        interpolate(lower, upper, std::lerp(lower.height, height, 1.0 * step / steps));
    exner = exner_above(exner, last, next);
    last = next;
  }
  return exner;
}

}  // namespace

std::vector<BaseLevel> balance(const Sounding& sounding, const std::vector<double>& heights,
                               bool dry_pressure) {
  std::vector<BaseLevel> base;
  double exner = std::pow(sounding.surface_pressure / reference_pressure, kappa);
  for (std::size_t n = 1; n < sounding.levels.size() && base.size() < heights.size(); ++n) {
    const Level& lower = sounding.levels[n - 1];
    const Level& upper = sounding.levels[n];
    while (base.size() < heights.size() && heights[base.size()] <= upper.height) {
      BaseLevel level{interpolate(lower, upper, heights[base.size()])};
      level.exner = exner_at(level.height, exner, lower, upper, dry_pressure);
      if (!(level.exner > least_exner)) {
        return base;
      }
      level.pressure = reference_pressure * std::pow(level.exner, 1 / kappa);
      level.heat = level.pressure / (r_dry * level.exner);
      level.density =
          level.heat / (level.potential_temperature * (1 + vapour_lightness * level.vapour));
      base.push_back(level);
    }
    exner = exner_at(upper.height, exner, lower, upper, dry_pressure);
  }
  return base;
}

}  // namespace lodestone::cloud::detail
