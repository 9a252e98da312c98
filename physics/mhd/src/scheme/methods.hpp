#pragma once

// The numerical methods that the sweep is compiled for.

#include "scheme/roe.hpp"
#include "scheme/sweep.hpp"

namespace lodestone::mhd::detail {

/// The quantities that are reconstructed. For a face, the axes are turned so that its normal comes
/// first, and the normal field is left out.
namespace variable {
inline constexpr int density = 0;
inline constexpr int pressure = 1;
inline constexpr int velocity = 2;
inline constexpr int field = 5;
/// Only for a gas module: the internal energy and the stiffness, each over the pressure.
inline constexpr int energy_ratio = 7;
inline constexpr int gamma = 8;
inline constexpr int count = 9;

constexpr bool must_be_positive(int n) { return n < velocity || n >= energy_ratio; }
}  // namespace variable

template <class Real>
using Variables = std::array<Real, variable::count>;

/// What a method says of itself, unless narrow_methods.hpp tells it more.
struct MethodDefaults {
  static constexpr bool moves_energy = true;  ///< which is stored only if the gas has one
  static constexpr int known_axes = 0;        ///< if 2 or 3, just so many of the first are active
  static constexpr bool is_narrow = false;
  static constexpr bool has_terms = false;  ///< as PlaneMethod in terms/plane_sweep.cpp has
  static constexpr int planes_of_terms = 0;

  /// Whether the kernel may serve a task.
  template <class Real>
  static bool suits(const SweepTask<Real>& /*task*/) {
    return true;
  }
  /// Sets all that `suits` has found to constants, so that the compiler can drop the other cases.
  template <class Real>
  LODESTONE_INLINE static void narrow(SweepTask<Real>& /*task*/) {}
};

template <class Method>
inline constexpr bool is_planar = Method::known_axes == 2;

template <class Method>
constexpr bool is_active(const simd::Lattice& lattice, int axis) {
  return Method::known_axes > 0 ? axis < Method::known_axes : lattice.active(axis);
}

/// One scheme with HLLD, or with HLLC if there is no field, for a gas that has a formula.
template <Reconstruction Kind, bool Magnetic, bool UpwindEdges = false>
struct TunedMethod : MethodDefaults {
  static constexpr bool is_general = false;
  static constexpr bool allows_upwind_edges = UpwindEdges;
  /// A CPU overlaps the long chains of roots and divisions only in a short loop.
  static constexpr bool finds_fan_first = Magnetic && !UpwindEdges && !on_gpu;
  static constexpr int most_variables = Magnetic ? variable::energy_ratio : variable::field;
  static constexpr int largest_radius = radius_of(Kind);

  TunedMethod(const Scheme& /*scheme*/, const Thermodynamics& /*gas*/) {}

  static constexpr Reconstruction reconstruction() { return Kind; }
  static constexpr bool magnetic() { return Magnetic; }
  static constexpr bool tabulated() { return false; }
  static constexpr bool upwind_edges() { return UpwindEdges; }

  template <class Real>
  LODESTONE_INLINE Flux<Real> flux(const Side<Real>& left, const Side<Real>& right,
                                   [[maybe_unused]] Real normal_field) const {
    if constexpr (Magnetic) {
      return hlld(left, right, normal_field);
    } else {
      return hllc(left, right);
    }
  }
};

/// Every scheme within a radius, chosen as it runs, with the first-order fallback and upwind edges.
/// All threads take the same branches, so those cost little.
template <int Radius, bool AnyGas>
struct AnyMethod : MethodDefaults {
  static constexpr bool is_general = true;
  static constexpr bool allows_upwind_edges = true;
  static constexpr bool finds_fan_first = false;
  static constexpr int most_variables = AnyGas ? variable::count : variable::energy_ratio;
  static constexpr int largest_radius = Radius;

  AnyMethod(const Scheme& scheme, const Thermodynamics& gas)
      : scheme_(scheme), magnetic_(gas.layout.magnetic), tabulated_(gas.table) {}

  constexpr Reconstruction reconstruction() const {
    return Radius == 1 ? Reconstruction::plm : scheme_.reconstruction;
  }
  constexpr bool magnetic() const { return magnetic_; }
  constexpr bool upwind_edges() const { return scheme_.uct_hlld; }
  constexpr bool tabulated() const { return AnyGas && tabulated_; }

  template <class Real>
  LODESTONE_INLINE Flux<Real> flux(const Side<Real>& left, const Side<Real>& right,
                                   Real normal_field) const {
    switch (scheme_.riemann) {
      case Riemann::hlld:
        return hlld(left, right, normal_field);
      case Riemann::hllc:
        return hllc(left, right);
      case Riemann::roe:
        return roe(left, right, normal_field);
      default:
        return hll(left, right, normal_field, scheme_.riemann == Riemann::llf);
    }
  }

 private:
  Scheme scheme_;
  bool magnetic_;
  bool tabulated_;
};

/// Calls `visit(n)` for each variable that the run has.
template <class Method, class Visit>
LODESTONE_INLINE void each_variable(const Method& method, const Visit& visit) {
  each_from<0, variable::field>(visit);
  if (method.magnetic()) {
    each_from<variable::field, variable::energy_ratio>(visit);
  }
  if (method.tabulated()) {
    each_from<variable::energy_ratio, variable::count>(visit);
  }
}

/// The values on both faces of a cell. `row(n, cells)` is variable n, that many cells along.
template <class Real, class Method, class Row>
LODESTONE_INLINE FaceValues<Variables<Real>> reconstruct_cell(const Method& method,
                                                              const Row& row) {
  FaceValues<Variables<Real>> faces{};
  // Left to itself, g++ calls these for each variable, and passes the faces through memory.
  const auto reconstruct_by = [&](auto kind) __attribute__((always_inline)) {
    each_variable(method, [&](int n) __attribute__((always_inline)) {
      const FaceValues<Real> values = reconstruct(kind, [&](int cells) { return row(n, cells); });
      const bool guarded = variable::must_be_positive(n);
      faces.lower[n] = guarded ? (values.lower > 0 ? values.lower : row(n, 0)) : values.lower;
      faces.upper[n] = guarded ? (values.upper > 0 ? values.upper : row(n, 0)) : values.upper;
    });
  };
  if constexpr (Method::largest_radius == 1) {
    reconstruct_by(std::integral_constant<Reconstruction, Reconstruction::plm>{});
  } else if constexpr (Method::is_general) {
    with_constant(method.reconstruction(), reconstruct_by);
  } else {
    reconstruct_by(std::integral_constant<Reconstruction, Method::reconstruction()>{});
  }
  return faces;
}

template <class Method, class Real>
LODESTONE_INLINE Side<Real> side_of(const Method& method, const Thermodynamics& gas,
                                    const Variables<Real>& w) {
  using namespace variable;
  const Real ratio = method.tabulated() ? w[energy_ratio] : simd::splat<Real>(gas.energy_ratio);
  // A gamma of at least 1 keeps the contact inside the fan.
  const Real stiffness_ratio =
      method.tabulated() ? simd::max(w[gamma], simd::splat<Real>(1)) : simd::splat<Real>(gas.gamma);
  return {w[density],
          w[pressure],
          w[velocity],
          {w[velocity + 1], w[velocity + 2]},
          {w[field], w[field + 1]},
          ratio * w[pressure],
          stiffness_ratio * w[pressure]};
}

}  // namespace lodestone::mhd::detail
