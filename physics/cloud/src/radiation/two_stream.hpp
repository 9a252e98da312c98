#pragma once

// Delta-Eddington layers (Joseph et al. 1976), joined by the adding method.

#include <cmath>

#include "lodestone/columns.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::cloud::detail {

/// Optical depths.
struct Optics {
  double absorption = 0;
  double scattering = 0;
  double forward = 0;  ///< the scattering times its asymmetry factor
};

struct LayerResponse {
  double reflected;  ///< of diffuse light
  double transmitted;
  double beam_reflected;
  double beam_scattered;  ///< passed on as diffuse light
  double beam_direct;
};

LODESTONE_INLINE LayerResponse delta_eddington(const Optics& optics, double mu) {
  using simd::reciprocal;
  const double asymmetry = optics.forward * reciprocal(optics.scattering + 1e-100);
  const double scattering = optics.scattering * (1 - asymmetry * asymmetry);
  const double tau = optics.absorption + scattering + 1e-100;
  const double loss = std::fmax(optics.absorption * reciprocal(tau), 1e-14);  // k must not vanish
  const double omega = 1 - loss;
  const double g = asymmetry * reciprocal(1 + asymmetry);
  const double k = simd::sqrt(3 * loss * (1 - omega * g));
  if (std::fabs(1 - k * mu) < 1e-5) {  // a removable pole
    mu = (1 - 1e-5) / k;
  }
  const double g1 = (7 - omega * (4 + 3 * g)) / 4;
  const double g2 = (omega * (4 - 3 * g) - 1) / 4;
  const double g3 = (2 - 3 * g * mu) / 4;
  const double g4 = 1 - g3;
  const double decay = -std::expm1(-k * tau);
  const double opaque = decay * (2 - decay);
  const double inverse = reciprocal(k * (2 - opaque) + g1 * opaque);
  const double r = g2 * opaque * inverse;
  const double t = 2 * k * (1 - decay) * inverse;
  const double direct = std::exp(-std::fmin(tau * reciprocal(mu), 100.0));
  const double source = omega * reciprocal(1 - k * k * mu * mu);
  const double up = source * (g3 - mu * (g1 * g3 + g2 * g4));
  const double down = -source * (g4 + mu * (g1 * g4 + g2 * g3));
  return {r, t, up - r * down - t * up * direct, down * direct - t * down - r * up * direct,
          direct};
}

inline constexpr int adding_fields = 5;

/// Calls `report(face, up, down)` for the lower face of each layer, and last for face `layers` on
/// top, in units of the incoming flux. `optics(k)` describes layer k, counted upwards.
template <class OpticsOf, class Report>
LODESTONE_INLINE void add_layers(int layers, const OpticsOf& optics, double mu, double albedo,
                                 FieldColumn work, const Report& report) {
  enum : std::uint8_t { passed, scattered, direct, diffuse_below, beam_below };
  double diffuse_albedo = albedo;
  double beam_albedo = albedo;
  for (int k = 0; k < layers; ++k) {
    const LayerResponse one = delta_eddington(optics(k), mu);
    const double bounces = simd::reciprocal(1 - one.reflected * diffuse_albedo);
    const double through = one.transmitted * bounces;
    const double returned = one.beam_direct * beam_albedo;
    work(passed, k) = through;
    work(scattered, k) = (one.beam_scattered + one.reflected * returned) * bounces;
    work(direct, k) = one.beam_direct;
    work(diffuse_below, k) = diffuse_albedo;
    work(beam_below, k) = beam_albedo;
    beam_albedo = one.beam_reflected + through * (returned + one.beam_scattered * diffuse_albedo);
    diffuse_albedo = one.reflected + through * one.transmitted * diffuse_albedo;
  }
  double beam = 1;
  double diffuse = 0;
  for (int k = layers - 1; k >= 0; --k) {
    diffuse = diffuse * work(passed, k) + beam * work(scattered, k);
    beam *= work(direct, k);
    report(k, diffuse * work(diffuse_below, k) + beam * work(beam_below, k), diffuse + beam);
  }
  report(layers, beam_albedo, 1.0);
}

}  // namespace lodestone::cloud::detail
