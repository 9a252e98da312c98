#pragma once

// The two halves of a leapfrog step. Each loads all that it needs before its first store: a
// compiler cannot move a load past a store, and a GPU needs many loads in flight.

#include "scheme/derivatives.hpp"

namespace lodestone::seismic::detail {

template <std::size_t Count, class Real>
LODESTONE_INLINE std::array<simd::PackOf<Real>, Count> load_fields(const BasicFields<Real>& fields,
                                                                   int first, Index at) {
  std::array<simd::PackOf<Real>, Count> values;
  LODESTONE_UNROLL
  for (int n = 0; n < static_cast<int>(Count); ++n) {
    values[n] = simd::load_pack(&fields(first + n, at));
    simd::fetch_ahead(&fields(first + n, at));
  }
  return values;
}

template <class Real>
class StressUpdate {
 public:
  static constexpr int width = simd::width_of<Real>;

  StressUpdate(const State& state, const Triple<Layer>& layers, const Settings& settings)
      : derivatives_(state, layers, settings.dt),
        stress_(state.stress.as<Real>()),
        memory_(state.memory.as<Real>()),
        material_(state.material.as<Real>()),
        mechanisms_(settings.attenuation.mechanisms()) {
    for (int m = 0; m < mechanisms_; ++m) {
      const double twice = 2 * settings.attenuation.relaxation_time(m);
      decay_.at(m) = static_cast<Real>((twice - settings.dt) / (twice + settings.dt));
      feed_.at(m) = static_cast<Real>(-2 * settings.dt / mechanisms_ / (twice + settings.dt));
    }
  }

  /// A generalised Zener body, whose memory variables follow the trapezoidal rule.
  LODESTONE_INLINE void ordinary(Index at, int count) const {
    const Six stress = load_fields<6>(stress_, 0, at);
    std::array<Six, most_mechanisms> memory;
    LODESTONE_UNROLL
    for (int m = 0; m < most_mechanisms; ++m) {
      memory[m] = m < mechanisms_ ? load_fields<6>(memory_, 6 * m, at) : Six{};
    }
    const auto [tau_p, tau_s] =
        mechanisms_ > 0 ? load_fields<2>(material_, property::tau_p, at) : std::array<Pack, 2>{};
    const Nine d = derivatives_.ordinary(at);
    const Moduli k = moduli(at);
    const Six elastic = hooke(k, d);
    const Six relaxing = hooke({tau_p * k.p,
                                tau_s * k.rigidity,
                                {tau_s * k.edge[0], tau_s * k.edge[1], tau_s * k.edge[2]}},
                               d);
    Six remembered{};
    LODESTONE_UNROLL
    for (int m = 0; m < most_mechanisms; ++m) {
      if (m < mechanisms_) {
        LODESTONE_UNROLL
        for (int n = 0; n < 6; ++n) {
          const Pack next =
              simd::mul_add(simd::broadcast(decay_[m]), memory[m][n], feed_[m] * relaxing[n]);
          remembered[n] += memory[m][n] + next;
          simd::store_first(count, &memory_(6 * m + n, at), next);
        }
      }
    }
    LODESTONE_UNROLL
    for (int n = 0; n < 6; ++n) {
      const Pack change =
          simd::mul_add(simd::broadcast(Real{0.5}), remembered[n], elastic[n] + relaxing[n]);
      simd::store_first(count, &stress_(n, at), stress[n] + change);
    }
  }

  /// The PML is elastic, with the relaxed moduli.
  LODESTONE_INLINE void absorbing(Index at, int count) const {
    const Six stress = load_fields<6>(stress_, 0, at);
    const Moduli k = moduli(at);
    const Six change = hooke(k, derivatives_.stretched(at, count));
    LODESTONE_UNROLL
    for (int n = 0; n < 6; ++n) {
      simd::store_first(count, &stress_(n, at), stress[n] + change[n]);
    }
  }

 private:
  using Pack = simd::PackOf<Real>;
  using Six = std::array<Pack, 6>;
  using Nine = typename Derivatives<Real, false>::Nine;

  struct Moduli {
    Pack p;
    Pack rigidity;
    std::array<Pack, 3> edge;  ///< the rigidity on the edge along each axis
  };

  LODESTONE_INLINE Moduli moduli(Index at) const {
    const Real* here = &material_(compliance, at);
    const Pack own = simd::load_pack(here);
    simd::fetch_ahead(here + material_.stride(2) + material_.stride(1));
    Moduli k{load_fields<1>(material_, property::p_modulus, at)[0],
             simd::divide(simd::broadcast(Real{1}), own),
             {}};
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t a = material_.stride((axis + 1) % 3);
      const std::int64_t b = material_.stride((axis + 2) % 3);
      const Pack sum = (own + simd::load_pack(here + a + b)) +
                       (simd::load_pack(here + a) + simd::load_pack(here + b));
      k.edge[axis] = simd::divide(simd::broadcast(Real{4}), sum);
    }
    return k;
  }

  LODESTONE_INLINE static Six hooke(const Moduli& k, const Nine& d) {
    const Pack pressure_term = k.p * (d[0][0] + d[1][1] + d[2][2]);
    Six change;
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int a = (axis + 1) % 3;
      const int b = (axis + 2) % 3;
      change[axis] = simd::mul_add(Real{-2} * k.rigidity, d[a][a] + d[b][b], pressure_term);
      change[3 + axis] = k.edge[axis] * (d[a][b] + d[b][a]);
    }
    return change;
  }

  Derivatives<Real, false> derivatives_;
  BasicFields<Real> stress_;
  BasicFields<Real> memory_;
  BasicFields<Real> material_;
  int mechanisms_;
  std::array<Real, most_mechanisms> decay_{};
  std::array<Real, most_mechanisms> feed_{};
};

template <class Real>
class VelocityUpdate {
 public:
  static constexpr int width = simd::width_of<Real>;

  VelocityUpdate(const State& state, const Triple<Layer>& layers, const Settings& settings)
      : derivatives_(state, layers, settings.dt),
        velocity_(state.velocity.as<Real>()),
        material_(state.material.as<Real>()) {}

  LODESTONE_INLINE void ordinary(Index at, int count) const {
    const Faces before = faces(at);
    accelerate(at, count, before, derivatives_.ordinary(at));
  }

  LODESTONE_INLINE void absorbing(Index at, int count) const {
    const Faces before = faces(at);
    accelerate(at, count, before, derivatives_.stretched(at, count));
  }

 private:
  using Pack = simd::PackOf<Real>;
  using Nine = typename Derivatives<Real, true>::Nine;

  struct Faces {
    std::array<Pack, 3> velocity;
    std::array<Pack, 3> density;
  };

  LODESTONE_INLINE Faces faces(Index at) const {
    Faces result{load_fields<3>(velocity_, 0, at), {}};
    const Real* here = &material_(property::density, at);
    simd::fetch_ahead(here + material_.stride(2));
    LODESTONE_UNROLL
    for (int c = 0; c < 3; ++c) {
      result.density[c] =
          Real{0.5} * (simd::load_pack(here) + simd::load_pack(here + material_.stride(c)));
    }
    return result;
  }

  LODESTONE_INLINE void accelerate(Index at, int count, const Faces& before, const Nine& d) const {
    LODESTONE_UNROLL
    for (int c = 0; c < 3; ++c) {
      simd::store_first(
          count, &velocity_(c, at),
          before.velocity[c] + simd::divide(d[c][0] + d[c][1] + d[c][2], before.density[c]));
    }
  }

  Derivatives<Real, true> derivatives_;
  BasicFields<Real> velocity_;
  BasicFields<Real> material_;
};

}  // namespace lodestone::seismic::detail
