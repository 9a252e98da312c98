#pragma once

#include <array>
#include <cstdint>

#include "lodestone/mhd/detail/layout.hpp"
#include "lodestone/reconstruction.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::mhd::detail {

using simd::Pack;
using simd::Site;
using simd::Values;

enum class Riemann : std::uint8_t { hlld, hll, llf, hllc, roe };

struct Scheme {
  Reconstruction reconstruction;
  Riemann riemann;
  bool uct_hlld;  ///< whether the edges take upwind electric fields, in place of the contact ones
};

/// The cells on either side of its own that a reconstruction reads.
constexpr int radius_of(Reconstruction kind) { return kind == Reconstruction::plm ? 1 : 2; }

/// Calls `visit` with `kind` as a constant, so that the choice is made once for all that it does.
template <class Visit>
LODESTONE_INLINE void with_constant(Reconstruction kind, const Visit& visit) {
  if (kind == Reconstruction::plm) {
    visit(std::integral_constant<Reconstruction, Reconstruction::plm>{});
  } else if (kind == Reconstruction::ppm) {
    visit(std::integral_constant<Reconstruction, Reconstruction::ppm>{});
  } else if (kind == Reconstruction::wenoz) {
    visit(std::integral_constant<Reconstruction, Reconstruction::wenoz>{});
  } else {
    visit(std::integral_constant<Reconstruction, Reconstruction::mp5>{});
  }
}

/// The density, the momentum and the energy. An isothermal gas stores only the first four.
inline constexpr int gas_fields = 5;

/// Something for each of those fields, such as their fluxes.
template <class Real>
using GasValues = std::array<Real, gas_fields>;

/// One field that is not zero in the cells whose faces must take first-order fluxes.
using TroubledCells = BasicFields<float>;

/// One Runge-Kutta stage: out = start + weight (in - start + dt L(in)).
template <class Real, class State = BasicFields<Real>>
struct Stage {
  bool has_energy;
  State start;
  State in;
  State out;
  double weight;
  double dt;
  double time;
  bool strong_field = false;  ///< whether the energy takes the correction of strong_field.hpp
  bool dense_shocks = false;  ///< whether cells are flattened, as dense_shocks.hpp explains
  TroubledCells troubled{};   ///< no fields if there are none

  /// Where the states have the magnetic field. The sweep's own view keeps a place for the energy.
  constexpr int face_field() const {
    return has_energy || !std::is_same_v<State, BasicFields<Real>> ? +state::face_field
                                                                   : +state::energy;
  }
  constexpr bool stores(int gas_field) const { return gas_field != state::energy || has_energy; }

  /// The factor with which a term adds its rate to `out`.
  constexpr double span() const { return weight * dt; }
  LODESTONE_INLINE bool falls_back() const { return troubled.count() > 0; }

  /// A field's value for `out` if nothing changed it, from its values in `start` and `in`.
  template <class Number>
  LODESTONE_INLINE Number blend(Number at_start, Number latest) const {
    return simd::mul_add(simd::splat<Number>(weight), latest - at_start, at_start);
  }

  /// `value`, once it has fallen at the rate `loss` through the stage.
  template <class Number>
  LODESTONE_INLINE Number after_loss(Number value, Number loss) const {
    return simd::mul_add(simd::splat<Number>(-span()), loss, value);
  }

  /// Adds a force and its power to `out`. All loads come first, so that a GPU waits only once.
  LODESTONE_INLINE void add_force(const Site& site, const Triple<Pack>& force, Pack power) const {
    const Triple<Pack> pushed =
        site.vector(out, state::momentum) + simd::splat<Pack>(span()) * force;
    const Pack energy = has_energy ? site(out, state::energy) + span() * power : Pack{};
    site.set(out, state::momentum, pushed.x);
    site.set(out, state::momentum + 1, pushed.y);
    site.set(out, state::momentum + 2, pushed.z);
    if (has_energy) {
      site.set(out, state::energy, energy);
    }
  }
};

/// The stage that adds to `u` in place, over the time `span`.
template <class Real>
Stage<Real> stage_in_place(const Layout& layout, const BasicFields<Real>& u, double span) {
  return {layout.has_energy(), u, u, u, 1, span, 0};
}

/// Calls `visit` with each axis as a constant.
template <class Visit>
LODESTONE_INLINE void each_axis(const Visit& visit) {
  visit(std::integral_constant<int, 0>{});
  visit(std::integral_constant<int, 1>{});
  visit(std::integral_constant<int, 2>{});
}

template <int First, int End, class Visit>
LODESTONE_INLINE void each_from(const Visit& visit) {
  LODESTONE_UNROLL
  for (int n = First; n < End; ++n) {
    visit(n);
  }
}

/// A copy of `triple[axis]`. For an axis chosen at run time, a reference would push the Triple out
/// of a GPU's registers.
template <class T>
constexpr T part_along(int axis, const Triple<T>& triple) {
  return axis == 0 ? T{triple.x} : (axis == 1 ? T{triple.y} : T{triple.z});
}

}  // namespace lodestone::mhd::detail
