#pragma once

// A star given by its effective temperature and gravity. A model in one dimension, by the theory of
// the mixing length, estimates its box and the entropy of its inflows. The run then steers that
// entropy until the box shines as it should.

#include "lodestone/solar/modules.hpp"

namespace lodestone::solar::detail {

struct Star {
  double effective_temperature;
  double entropy;       ///< of the deep adiabat
  double entropy_gain;  ///< its derivative by ln(effective temperature)
  double surface_density;
  double surface_pressure;
  double bottom_pressure;
  double depth;    ///< from that pressure up to the surface
  double transit;  ///< the time that an upflow takes for it

  /// Defaults for a stratified box of this star, in the proportions of the Sun's.
  std::string box_defaults() const;

  /// How much the inflows' entropy changes in a step, if the box has this effective temperature.
  double entropy_change(double measured, double time, double dt) const;
};

/// Reads `effective_temperature` among `keys`, and refuses a star that a box cannot hold. Without a
/// `bottom_pressure` the box is as many scale heights deep as the built-in one.
Star model_star(const Section& keys, const eos::Gas& gas, const radiation::Opacity& opacity,
                double gravity, std::optional<double> bottom_pressure);

}  // namespace lodestone::solar::detail
