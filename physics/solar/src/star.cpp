#include "star.hpp"

#include <fmt/format.h>

#include "lodestone/eos/detail/saha.hpp"

namespace lodestone::solar::detail {
namespace {

using radiation::stefan_boltzmann;

/// In pressure scale heights. It gives the Sun the entropy with which its boxes shine at 5772 K.
constexpr double mixing_length = 1.72;
/// The built-in box's pressure at the bottom over that at the surface.
constexpr double usual_pressure_ratio = 55;

/// The gas at one level of the model.
struct Level {
  double density;
  double entropy;
  double opacity;
  double heat_capacity;  ///< at constant pressure
  double expansion;      ///< -d ln(density) / d ln(temperature), at constant pressure
  bool in_table;
};

/// A grey atmosphere on a convective envelope, integrated downward.
class Envelope {
 public:
  Envelope(const eos::Gas& gas, const radiation::Opacity& opacity, double effective, double gravity)
      : gas_(gas),
        opacity_(opacity),
        gravity_(gravity),
        flux_(stefan_boltzmann * std::pow(effective, 4)),
        pressure_(1e-3 * gravity),
        temperature_(std::pow(0.5, 0.25) * effective),
        level_(level_at(pressure_, temperature_)) {}

  void descend_to_surface() {
    while (optical_depth_ < 1 && level_.in_table) {
      descend();
    }
    depth_ = transit_ = 0;
  }

  void descend_to(double pressure) {
    while (pressure_ < pressure && level_.in_table) {
      descend();
    }
  }

  const Level& level() const { return level_; }
  double pressure() const { return pressure_; }
  double depth() const { return depth_; }
  double transit() const { return transit_; }
  /// The largest push of the radiation so far, over the gravity.
  double largest_lift() const { return largest_lift_; }
  /// The share of the flux that the radiation carries.
  double radiated_share() const {
    return gradient(level_, pressure_, temperature_) /
           radiative_gradient(level_, pressure_, temperature_);
  }

 private:
  Level level_at(double pressure, double temperature) const {
    constexpr double nudge = 0.005;
    const auto state = gas_.state_at_temperature(pressure, temperature);
    const auto warmer = gas_.state_at_temperature(pressure, temperature * std::exp(nudge));
    const TablePlace<double> place = gas_.locate(state.density, state.energy);
    const double entropy = gas_.entropy(place);
    return {state.density,
            entropy,
            opacity_.opacity(0, opacity_.locate(temperature, pressure)),
            (gas_.entropy(gas_.locate(warmer.density, warmer.energy)) - entropy) / nudge,
            std::log(state.density / warmer.density) / nudge,
            !eos::Gas::outside(place) && state.density > 0};
  }

  double radiative_gradient(const Level& gas, double pressure, double temperature) const {
    return 3 * gas.opacity * pressure * flux_ /
           (16 * stefan_boltzmann * gravity_ * std::pow(temperature, 4));
  }

  /// d ln T / d ln p, from the cubic equation of Böhm-Vitense (1958).
  double gradient(const Level& gas, double pressure, double temperature) const {
    const double radiative = radiative_gradient(gas, pressure, temperature);
    const double adiabatic =
        pressure * gas.expansion / (gas.density * temperature * gas.heat_capacity);
    if (radiative <= adiabatic) {
      return radiative;
    }
    const double height = pressure / (gas.density * gravity_);
    const double leak =
        12 * stefan_boltzmann * std::pow(temperature, 3) /
        (gas.heat_capacity * gas.opacity * std::pow(gas.density * mixing_length * height, 2)) *
        std::sqrt(8 * height / (gravity_ * gas.expansion));
    // The square of `drive` is the excess of the gradient over that within a rising blob.
    double drive = std::sqrt(radiative - adiabatic);
    for (int iteration = 0; iteration < 40; ++iteration) {
      const double error = 9 / (8 * leak) * std::pow(drive, 3) + drive * (drive + 2 * leak) -
                           (radiative - adiabatic);
      drive -= error / (27 / (8 * leak) * drive * drive + 2 * (drive + leak));
    }
    return adiabatic + drive * (drive + 2 * leak);
  }

  void descend() {
    constexpr double step = 0.01;  // in ln p
    const double pressure = pressure_ * std::exp(0.5 * step);
    const double temperature =
        temperature_ * std::exp(0.5 * step * gradient(level_, pressure_, temperature_));
    const Level middle = level_at(pressure, temperature);
    const double height = step * pressure / (middle.density * gravity_);
    optical_depth_ += middle.opacity * middle.density * height;
    depth_ += height;
    transit_ += height / std::cbrt(flux_ / middle.density);
    largest_lift_ =
        std::max(largest_lift_, middle.opacity * flux_ * std::min(radiated_share(), 1.0) /
                                    (eos::detail::light_speed * gravity_));
    temperature_ *= std::exp(step * gradient(middle, pressure, temperature));
    pressure_ *= std::exp(step);
    level_ = level_at(pressure_, temperature_);
  }

  eos::Gas gas_;
  radiation::Opacity opacity_;
  double gravity_;
  double flux_;
  double pressure_;
  double temperature_;
  Level level_;
  double optical_depth_ = 0;
  double depth_ = 0;
  double transit_ = 0;
  double largest_lift_ = 0;
};

void refuse_unfit(const Section& keys, const Envelope& envelope) {
  const char* key = "effective_temperature";
  if (envelope.largest_lift() > 0.5) {
    keys.reject(key,
                "at this gravity the star's own light would lift its gas, a force that the box "
                "lacks; lower it, or raise solar.gravity");
  }
  if (!envelope.level().in_table) {
    keys.reject(key,
                "this star's gas lies outside the table of solar.eos; check solar.gravity, "
                "which is in cm/s² and is 2.74e4 on the Sun");
  }
  if (envelope.radiated_share() > 0.5) {
    keys.reject(key,
                "at the bottom of the box this star is not convective, so inflows cannot set its "
                "light; lower it, or raise solar.gravity");
  }
}

}  // namespace

std::string Star::box_defaults() const {
  return fmt::format(
      "mesh.upper = [{0:.3e}, {0:.3e}, {1:.3e}]\n"
      "bottom = {{ pressure = {2:.3e}, entropy = {3:.5e} }}\n"
      "problem.atmosphere_temperature = {4:.0f}\n"
      "time.end = {5:.1e}\noutput.map_interval = {6:.0e}",
      4.6 * depth, 1.65 * depth, bottom_pressure, entropy, 0.76 * effective_temperature,
      20 * transit, transit);
}

double Star::entropy_change(double measured, double time, double dt) const {
  // A first state needs some turnovers to start convecting, and a change of the inflows needs a
  // transit to show. The bound keeps a passing flash from having much effect.
  constexpr double idle_transits = 3;
  constexpr double transits_to_respond = 4;
  constexpr double largest_error = 0.03;
  const double error =
      std::clamp(std::log(effective_temperature / measured), -largest_error, largest_error);
  return time < idle_transits * transit
             ? 0
             : entropy_gain * error * dt / (transits_to_respond * transit);
}

Star model_star(const Section& keys, const eos::Gas& gas, const radiation::Opacity& opacity,
                double gravity, std::optional<double> bottom_pressure) {
  constexpr double nudge = 0.02;
  const auto temperature = keys.require<double>("effective_temperature", between(2800, 8000));
  if (gravity < 10) {
    keys.reject("gravity",
                "a star that a flat box can hold has 10 cm/s² or more; give g, not log g");
  }
  Envelope envelope(gas, opacity, temperature, gravity);
  envelope.descend_to_surface();
  const double surface_density = envelope.level().density;
  const double surface = envelope.pressure();
  const double bottom = bottom_pressure.value_or(usual_pressure_ratio * surface);
  if (bottom < 5 * surface) {
    keys.input().section("bottom").reject(
        "pressure",
        fmt::format("this star's surface lies at {:.2g}; give over five times that", surface));
  }
  envelope.descend_to(bottom);
  refuse_unfit(keys, envelope);
  Envelope warmer(gas, opacity, temperature * std::exp(nudge), gravity);
  warmer.descend_to(bottom);
  const double entropy = envelope.level().entropy;
  return {temperature,      entropy,           (warmer.level().entropy - entropy) / nudge,
          surface_density,  surface,           bottom,
          envelope.depth(), envelope.transit()};
}

}  // namespace lodestone::solar::detail
