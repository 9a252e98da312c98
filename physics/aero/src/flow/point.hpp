#pragma once

// The gas at one place, and how it answers a change of the conserved fields.

#include "flow/work.hpp"

namespace lodestone::aero::detail {

template <class F>
struct Point {
  typename F::Vector primitive;
  double pressure;
  double density;
  double gamma;
  double energy;  ///< internal, per unit mass

  constexpr Vec3 velocity() const {
    constexpr int first = F::layout().momentum();
    return {primitive[first], primitive[first + 1], primitive[first + 2]};
  }

  /// With the velocity reflected in a wall.
  constexpr Point mirrored(Vec3 normal) const {
    const Vec3 u = reflected(velocity(), normal);
    Point image = *this;
    for (int axis = 0; axis < 3; ++axis) {
      image.primitive[F::layout().momentum() + axis] = u[axis];
    }
    return image;
  }

  constexpr double conserved(int n) const {
    return density *
           (n == F::layout().energy() ? energy + 0.5 * dot(velocity(), velocity()) : primitive[n]);
  }
};

/// Van Albada's limiter, which is smooth, and fades for differences whose square is below `noise`.
LODESTONE_INLINE double limited_slope(double a, double b, double noise) {
  return (a * b + noise) * (a + b) * simd::reciprocal(a * a + b * b + 2 * noise);
}

/// The gas in cell `at`, or with `Shifted` on its face towards the neighbour `at + step`.
template <class F, bool Shifted>
LODESTONE_INLINE Point<F> point_at(const Work& work, Index at, Index step = {}) {
  constexpr Layout l = F::layout();
  const Fields& w = work.primitive;
  const double reach = Shifted && work.second_order ? 0.5 * (1 - w(l.shock(), at)) : 0;
  const double speed_squared = w(l.pressure(), at) * simd::reciprocal(w(l.density(), at));
  const auto value = [&](int n) {
    const double own = w(n, at);
    if (!Shifted) {
      return own;
    }
    const bool is_velocity = n >= l.momentum() && n < l.energy();
    const double noise = 1e-3 * (is_velocity ? speed_squared : own * own) + 1e-30;
    const double shifted =
        own + reach * limited_slope(own - w(n, at - step), w(n, at + step) - own, noise);
    return n == l.energy() || n == l.pressure() ? std::fmax(shifted, 0.25 * own) : shifted;
  };
  Point<F> point{};
  double total = 0;
  LODESTONE_UNROLL
  for (int n = 0; n < F::unknowns; ++n) {
    point.primitive[n] = n == 0 && l.species == 1 ? 1 : value(n);
    total += n < l.species ? point.primitive[n] : 0;
  }
  const double t = point.primitive[l.energy()];
  const double capacity = w(l.heat_capacity(), at);
  double gas_constant = 0;
  point.energy = capacity * (t - w(l.energy(), at));
  LODESTONE_UNROLL
  for (int s = 0; s < l.species; ++s) {
    point.primitive[s] *= l.species > 1 ? simd::reciprocal(total) : 1;
    gas_constant += point.primitive[s] * work.gas_constants[s];
    point.energy += point.primitive[s] * w(l.energies() + s, at);
  }
  point.pressure = value(l.pressure());
  point.density = point.pressure * simd::reciprocal(gas_constant * t);
  point.gamma = 1 + gas_constant * simd::reciprocal(capacity);
  return point;
}

/// The derivatives of a cell's gas in one conserved field.
template <class F>
struct Response {
  typename F::Vector primitive;
  double density;
  double pressure;

  constexpr Vec3 velocity() const {
    constexpr int first = F::layout().momentum();
    return {primitive[first], primitive[first + 1], primitive[first + 2]};
  }
};

/// `point` is the gas of cell `at`, or its mirror image.
template <class F>
LODESTONE_INLINE Response<F> response_to(int field, const Work& work, Index at,
                                         const Point<F>& point) {
  constexpr Layout l = F::layout();
  const double volume = simd::reciprocal(point.density);
  Response<F> response{{}, field < l.species ? 1.0 : 0.0, 0};
  LODESTONE_UNROLL
  for (int n = 0; n < F::unknowns; ++n) {
    const double own = n == field ? volume : 0;
    response.primitive[n] = field < l.species ? own - volume * point.primitive[n] : own;
  }
  double heat = field == l.energy() ? 1 : 0;
  if (field < l.species) {
    heat = 0.5 * dot(point.velocity(), point.velocity()) - work.primitive(l.energies() + field, at);
    response.pressure = work.gas_constants[field] * point.primitive[l.energy()];
  } else if (field < l.energy()) {
    heat = -point.primitive[field];
  }
  response.pressure += (point.gamma - 1) * heat;
  response.primitive[l.energy()] =
      heat * volume * simd::reciprocal(work.primitive(l.heat_capacity(), at));
  return response;
}

}  // namespace lodestone::aero::detail
