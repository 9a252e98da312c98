#include <array>
#include <cmath>

#include "scheme/roe.hpp"
#include "scheme/uct_hlld.hpp"
#include "support/catch.hpp"

using namespace lodestone::mhd::detail;

namespace test {
namespace {

using Gas = Side<double>;
using Vector = std::array<double, 7>;

constexpr double gamma = 5.0 / 3;

Gas gas(double density, double pressure, double speed, Tangent<double> velocity,
        Tangent<double> field) {
  return {density, pressure, speed, velocity, field, pressure / (gamma - 1), gamma * pressure};
}

Gas random_gas(Random& random) {
  const auto any = [&] { return random.real(-2, 2); };
  return gas(std::exp(any()), std::exp(any()), 2 * any(), {any(), any()}, {any(), any()});
}

Vector listed(const Flux<double>& f) {
  return {f.mass,   f.normal_momentum, f.momentum.first, f.momentum.second,
          f.energy, f.field.first,     f.field.second};
}

/// NaN if either has one.
double distance(const Vector& a, const Vector& b) {
  double sum = 0;
  for (std::size_t n = 0; n < a.size(); ++n) {
    sum += std::abs(a[n] - b[n]);
  }
  return sum;
}

/// Independent of the solver's own formulas: the conserved vector and flux of a state.
struct State {
  Vector u{};
  Vector f{};
  double total_pressure;

  State(const Gas& g, double bn) {
    const auto [v, w] = g.velocity;
    const auto [by, bz] = g.field;
    const double magnetic = (bn * bn + by * by + bz * bz) / 2;
    const double m = g.density * g.speed;
    total_pressure = g.pressure + magnetic;
    u = {g.density,
         m,
         g.density * v,
         g.density * w,
         g.internal_energy + g.density * (g.speed * g.speed + v * v + w * w) / 2 + magnetic,
         by,
         bz};
    f = {m,
         m * g.speed + total_pressure - bn * bn,
         m * v - bn * by,
         m * w - bn * bz,
         (u[4] + total_pressure) * g.speed - bn * (g.speed * bn + v * by + w * bz),
         by * g.speed - bn * v,
         bz * g.speed - bn * w};
  }

  /// Crosses a wave of this speed by the jump condition.
  void cross(double wave, const Vector& behind) {
    for (std::size_t n = 0; n < u.size(); ++n) {
      f[n] += wave * (behind[n] - u[n]);
    }
    u = behind;
  }
  double v_dot_b(double bn) const { return (u[1] * bn + u[2] * u[5] + u[3] * u[6]) / u[0]; }
};

void cross_fast_wave(State& s, const Gas& g, double bn, double wave, double contact) {
  const double inflow = g.density * (wave - g.speed);
  const double density = inflow / (wave - contact);
  const double pressure = s.total_pressure + inflow * (contact - g.speed);
  const double gap = inflow * (wave - contact) - bn * bn;
  const double shear = bn * (contact - g.speed) / gap;
  const double growth = (inflow * (wave - g.speed) - bn * bn) / gap;
  State star = s;
  star.u = {density,
            density * contact,
            density * (g.velocity.first - shear * g.field.first),
            density * (g.velocity.second - shear * g.field.second),
            0,
            growth * g.field.first,
            growth * g.field.second};
  star.u[4] = ((wave - g.speed) * s.u[4] - s.total_pressure * g.speed + pressure * contact +
               bn * (s.v_dot_b(bn) - star.v_dot_b(bn))) /
              (wave - contact);
  s.cross(wave, star.u);
}

/// HLLD as Miyoshi and Kusano write it, by jumps from the left, for a contact that moves right.
std::optional<Vector> textbook_hlld(const Gas& left, const Gas& right, double bn) {
  const auto [slowest, fastest] = fan_of(left, right, bn);
  State l(left, bn);
  State r(right, bn);
  const double contact = (fastest * r.u[1] - slowest * l.u[1] - r.f[1] + l.f[1]) /
                         (fastest * r.u[0] - slowest * l.u[0] - r.f[0] + l.f[0]);
  if (contact < 0 || slowest > 0) {
    return contact < 0 ? std::nullopt : std::optional(l.f);
  }
  cross_fast_wave(l, left, bn, slowest, contact);
  cross_fast_wave(r, right, bn, fastest, contact);
  const double a = std::sqrt(l.u[0]);
  const double b = std::sqrt(r.u[0]);
  const double sign = std::copysign(1.0, bn);
  if (const double alfven = contact - std::abs(bn) / a; alfven < 0) {
    State inner = l;
    for (const std::size_t t : {2U, 3U}) {
      inner.u[t] = l.u[0] * (l.u[t] / a + r.u[t] / b + (r.u[t + 3] - l.u[t + 3]) * sign) / (a + b);
      inner.u[t + 3] =
          (a * r.u[t + 3] + b * l.u[t + 3] + a * b * (r.u[t] / r.u[0] - l.u[t] / l.u[0]) * sign) /
          (a + b);
    }
    inner.u[4] -= a * (l.v_dot_b(bn) - inner.v_dot_b(bn)) * sign;
    l.cross(alfven, inner.u);
  }
  return l.f;
}

Gas mirrored(Gas g) {
  g.speed = -g.speed;
  return g;
}

double asymmetry(const Gas& left, const Gas& right, double bn) {
  Vector image = listed(hlld(mirrored(right), mirrored(left), -bn));
  for (std::size_t n = 0; n < image.size(); ++n) {
    image[n] *= n == 1 ? 1 : -1;
  }
  return distance(image, listed(hlld(left, right, bn)));
}

}  // namespace

TEST_CASE("every solver gives the physical flux of a uniform state") {
  Random random(8);
  for (int trial = 0; trial < 500; ++trial) {
    const Gas g = random_gas(random);
    const double bn = trial % 5 == 0 ? 0 : random.real(-2, 2);
    for (const Flux<double>& flux :
         {hlld(g, g, bn), hll(g, g, bn, false), hll(g, g, bn, true), roe(g, g, bn)}) {
      REQUIRE(distance(listed(flux), State(g, bn).f) < 1e-11);
    }
  }
}

TEST_CASE("HLLD equals the published form, and is mirror-symmetric") {
  Random random(9);
  int compared = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Gas left = random_gas(random);
    const Gas right = random_gas(random);
    const double bn = random.real(-3, 3);
    REQUIRE(asymmetry(left, right, bn) < 1e-11);
    if (const auto published = textbook_hlld(left, right, bn)) {
      REQUIRE(distance(listed(hlld(left, right, bn)), *published) < 1e-8);
      ++compared;
    }
  }
  CHECK(compared > 1500);
}

TEST_CASE("HLLD is finite, symmetric and continuous as the normal field goes through zero") {
  for (const double speed : {0.0, 1e-6, -0.02, 0.3}) {
    for (const double pressure : {1.0, 0.1}) {
      const Gas left = gas(1, 1, speed, {0.2, 0}, {1, 0.3});
      const Gas right = gas(0.4, pressure, speed, {-0.1, 0.3}, {-1, -0.3});
      const Vector at_zero = listed(hlld(left, right, 0.0));
      for (int power = -8; power <= -1; ++power) {
        for (const double bn : {std::pow(10.0, power), -std::pow(10.0, power)}) {
          CAPTURE(speed, pressure, bn);
          CHECK(distance(listed(hlld(left, right, bn)), at_zero) < 10 * std::abs(bn));
          CHECK(asymmetry(left, right, bn) < 1e-14);
        }
      }
    }
  }
}

TEST_CASE("HLLC is HLLD without a field") {
  Random random(10);
  for (int trial = 0; trial < 2000; ++trial) {
    Gas left = random_gas(random);
    Gas right = random_gas(random);
    left.field = right.field = {0, 0};
    REQUIRE(distance(listed(hllc(left, right)), listed(hlld(left, right, 0.0))) < 1e-11);
  }
}

TEST_CASE("Roe's waves add up to any jump, so supersonic flow takes the upwind flux") {
  Random random(11);
  for (int trial = 0; trial < 2000; ++trial) {
    Gas left = random_gas(random);
    Gas right = random_gas(random);
    const double bn = trial % 3 == 0 ? 0 : random.real(-2, 2);
    if (trial % 4 == 0) {
      left.field = right.field = {0, 0};
    }
    left.speed += 60;
    right.speed += 60;
    REQUIRE(distance(listed(roe(left, right, bn)), State(left, bn).f) < 1e-8);
  }
}

TEST_CASE("the weights of UCT-HLLD give HLLD's flux of the field") {
  Random random(12);
  for (int trial = 0; trial < 2000; ++trial) {
    const Gas left = random_gas(random);
    const Gas right = random_gas(random);
    const double bn = random.real(-2, 2);
    const InductionWeights<double> weights = hlld_weights(left, right, bn);
    const double flux =
        weights.left * State(left, bn).f[5] + (1 - weights.left) * State(right, bn).f[5] +
        weights.left_spread * left.field.first - weights.right_spread * right.field.first;
    REQUIRE(std::abs(flux - hlld(left, right, bn).field.first) < 1e-9);
  }
}

TEST_CASE("HLLD holds a contact and a rotational discontinuity at rest") {
  const Gas dense = gas(1, 1, 0, {0.2, 0.1}, {1, 0.5});
  CHECK(distance(listed(hlld(dense, gas(0.1, 1, 0, {0.2, 0.1}, {1, 0.5}), 0.7)),
                 State(dense, 0.7).f) < 1e-14);
  const Gas before = gas(1, 1, 1, {1, 0}, {1, 0});
  CHECK(distance(listed(hlld(before, gas(1, 1, 1, {0, 1}, {0, 1}), 1.0)), State(before, 1).f) <
        1e-14);
}

TEST_CASE("HLLD is finite where the fast and Alfven waves coincide") {
  for (const double transverse : {0.0, 1e-12, 1e-6}) {
    const Gas g = gas(1, 0.01, 0, {0, 0}, {transverse, 0});
    CHECK(distance(listed(hlld(g, g, 2.0)), State(g, 2).f) < 1e-13);
  }
}

}  // namespace test
