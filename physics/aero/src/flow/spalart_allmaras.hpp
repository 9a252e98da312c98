#pragma once

// The model without its trip and ft2 terms, as given by Allmaras, Johnson and Spalart (2012).

#include "flow/diffusion.hpp"
#include "flow/dual.hpp"

namespace lodestone::aero::detail {

inline constexpr double turbulent_prandtl = 0.9;
inline constexpr double turbulent_schmidt = 0.7;

/// The eddy viscosity over nu-tilde, where `chi` is nu-tilde over the molecular viscosity.
template <class Real>
LODESTONE_INLINE Real wall_damping(Real chi) {
  const Real cube = chi * chi * chi;
  return cube * simd::reciprocal(cube + 7.1 * 7.1 * 7.1);
}

/// Production less destruction per unit mass, with its derivative in nu-tilde first.
LODESTONE_INLINE Dual eddy_source(double nu_tilde, double viscosity, double vorticity,
                                  double distance) {
  constexpr double cb1 = 0.1355;
  constexpr double kappa_squared = 0.41 * 0.41;
  constexpr double cw1 = cb1 / kappa_squared + (1 + 0.622) / eddy_sigma;
  const Dual nu(nu_tilde, {1, 0, 0});
  const Dual chi = 1 / viscosity * nu;
  const Dual rate = 1 / (kappa_squared * distance * distance) * nu;
  const Dual extra = rate * (1 - chi * simd::reciprocal(1 + chi * wall_damping(chi)));
  const Dual shear = extra.value >= -0.7 * vorticity
                         ? vorticity + extra
                         : vorticity + vorticity * (0.49 * vorticity + 0.9 * extra) *
                                           simd::reciprocal(-0.5 * vorticity - extra);
  const Dual r = rate < 10 * shear ? rate * simd::reciprocal(shear) : Dual(10);
  const auto sixth = [](Dual x) { return x * x * x * (x * x * x); };
  const Dual g = r + 0.3 * (sixth(r) - r);
  const Dual base = 65 * simd::reciprocal(sixth(g) + 64);
  const double root = std::cbrt(std::sqrt(base.value));
  const Dual fw = g * Dual(root, root / (6 * base.value) * base.slope);
  return nu * (cb1 * shear - cw1 * kappa_squared * (fw * rate));
}

/// The source per volume in cell `at`. Notes how fast it damps a change of nu-tilde.
template <class F>
LODESTONE_INLINE double eddy_gain(const Work& work, Index at, const Gradients& gradients,
                                  const Triple<Vec3>& du) {
  constexpr Layout l = F::layout();
  const Fields& w = work.primitive;
  const Vec3 curl{du.z.y - du.y.z, du.x.z - du.z.x, du.y.x - du.x.y};
  const Vec3 slope = gradients.of(w, l.eddy());
  const double density = w(l.density(), at);
  const Dual source =
      eddy_source(w(l.eddy(), at), w(l.molecular_viscosity(), at) / density,
                  std::sqrt(dot(curl, curl)), work.geometry(shape::wall_distance, at));
  work.eddy_decay(0, at) = std::fmax(-source.slope.x, 0.0);
  return density * (source.value + 0.622 / eddy_sigma * dot(slope, slope));
}

}  // namespace lodestone::aero::detail
