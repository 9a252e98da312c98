#pragma once

// The inviscid flux: HLLC, which keeps boundary layers sharp, blended in shocks into HLL, which has
// no carbuncle.

#include "flow/dual.hpp"
#include "flow/point.hpp"
#include "lodestone/mhd/hllc.hpp"

namespace lodestone::aero::detail {

/// A flux is each side's conserved fields times its speed, plus a push and its work.
template <class Real>
struct Transfer {
  Real left_speed;
  Real right_speed;
  Real push;
  Real work;
};

template <class Real>
LODESTONE_INLINE Transfer<Real> blended_transfer(const mhd::NormalFlow<Real>& l,
                                                 const mhd::NormalFlow<Real>& r, double shock) {
  const mhd::Upwind<Real> face = mhd::hllc(l, r);
  const mhd::NormalFlow<Real> donor = face.from_left ? l : r;
  const Real speed = face.mass * simd::reciprocal(donor.density);
  const Transfer<Real> sharp{face.from_left ? speed : Real(0), face.from_left ? Real(0) : speed,
                             face.normal_momentum() - face.mass * donor.speed, face.work};
  if (shock == 0) {
    return sharp;
  }
  const Real sound_squared = simd::max(l.stiffness * simd::reciprocal(l.density),
                                       r.stiffness * simd::reciprocal(r.density));
  const Real sound = sound_squared * simd::inverse_sqrt(sound_squared);
  const Real slowest = simd::min(simd::min(l.speed, r.speed) - sound, Real(0));
  const Real fastest = simd::max(simd::max(l.speed, r.speed) + sound, Real(0));
  const Real weight = shock * simd::reciprocal(fastest - slowest);
  const Real left = weight * fastest;
  const Real right = -1.0 * (weight * slowest);
  const double rest = 1 - shock;
  return {rest * sharp.left_speed + left * (l.speed - slowest),
          rest * sharp.right_speed + right * (r.speed - fastest),
          rest * sharp.push + left * l.pressure + right * r.pressure,
          rest * sharp.work + left * l.pressure * l.speed + right * r.pressure * r.speed};
}

template <class F>
LODESTONE_INLINE mhd::NormalFlow<double> normal_flow(const Point<F>& gas, Vec3 normal) {
  return {gas.density, gas.pressure, dot(gas.velocity(), normal), gas.gamma * gas.pressure};
}

/// With derivatives in its density, pressure and normal speed if `seed` is 1. The ratio of heat
/// capacities, which only bounds the waves, counts as constant.
template <class F>
LODESTONE_INLINE mhd::NormalFlow<Dual> seeded_flow(const Point<F>& gas, Vec3 normal, double seed) {
  const Dual pressure(gas.pressure, {0, seed, 0});
  return {{gas.density, {seed, 0, 0}},
          pressure,
          {dot(gas.velocity(), normal), {0, 0, seed}},
          gas.gamma * pressure};
}

/// The gas on the two sides of a face.
template <class F>
struct Encounter {
  Point<F> left;
  Point<F> right;
  Vec3 normal;
  double shock;

  /// Field n of the flux per area.
  LODESTONE_INLINE double flux(const Transfer<double>& transfer, int n) const {
    constexpr Layout l = F::layout();
    const double carried =
        transfer.left_speed * left.conserved(n) + transfer.right_speed * right.conserved(n);
    if (n >= l.momentum() && n < l.energy()) {
      return carried + transfer.push * normal[n - l.momentum()];
    }
    return n == l.energy() ? carried + transfer.work : carried;
  }
};

template <class F, bool Reconstructed>
LODESTONE_INLINE Encounter<F> encounter_at(const Work& work, const Faces& faces, Index at) {
  const Index step = along(faces.axis);
  const int shock = F::layout().near_shock();
  Encounter<F> face{point_at<F, Reconstructed>(work, at - step, step),
                    point_at<F, Reconstructed>(work, at, Index{} - step),
                    normal_at(work, faces.axis, at),
                    1 - (1 - work.primitive(shock, at - step)) * (1 - work.primitive(shock, at))};
  if (const int index = dot(at, step); solid(faces.side(index))) {
    if (index == faces.first) {
      face.left = face.right.mirrored(face.normal);
    } else {
      face.right = face.left.mirrored(face.normal);
    }
  }
  return face;
}

}  // namespace lodestone::aero::detail
