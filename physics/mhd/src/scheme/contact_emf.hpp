#pragma once

#include "scheme/tile.hpp"

namespace lodestone::mhd::detail {

/// The value of `emf::upwind`. It is steep but continuous, so round-off cannot flip it.
template <class Courant, class Pack>
LODESTONE_INLINE Pack upwind_share(Courant courant, Pack mass_flux, Pack density_sum) {
  const Pack drift = 1024 * courant * mass_flux * simd::reciprocal(density_sum);
  const Pack half = simd::splat<Pack>(0.5);
  return simd::max(simd::min(drift, half), -half);
}

/// The electric field on an edge along `Axis`: the mean over its four faces, each carried to the
/// edge by the gradient in the cell upwind of the contact (Gardiner and Stone 2005).
/// `emfs` has `read(field, place)` for the `emf` fields, and the `stride(axis)` of those places.
template <int Axis, class Emfs>
LODESTONE_INLINE auto contact_emf(const Emfs& emfs, std::int64_t at) {
  constexpr int a = (Axis + 1) % 3;
  constexpr int b = (Axis + 2) % 3;
  const std::int64_t below_a = at - emfs.stride(a);
  const std::int64_t below_b = at - emfs.stride(b);
  const auto face_a = emfs.read(emf::along_last(a), at);
  const auto face_a_below = emfs.read(emf::along_last(a), below_b);
  const auto face_b = emfs.read(emf::along_next(b), at);
  const auto face_b_below = emfs.read(emf::along_next(b), below_a);
  const auto cell = emfs.read(emf::in_cell(Axis), at);
  const auto cell_a = emfs.read(emf::in_cell(Axis), below_a);
  const auto cell_b = emfs.read(emf::in_cell(Axis), below_b);
  const auto cell_ab = emfs.read(emf::in_cell(Axis), below_a - emfs.stride(b));
  const auto along_a = face_b_below - face_b;
  const auto along_b = face_a_below - face_a;
  const auto upwind_a = emfs.read(emf::upwind(a), at) * (along_a - (cell_a - cell)) +
                        emfs.read(emf::upwind(a), below_b) * (along_a - (cell_ab - cell_b));
  const auto upwind_b = emfs.read(emf::upwind(b), at) * (along_b - (cell_b - cell)) +
                        emfs.read(emf::upwind(b), below_a) * (along_b - (cell_ab - cell_a));
  const auto faces = (face_a + face_a_below) + (face_b + face_b_below);
  return 0.25F *
         (simd::mul_add(2.0, faces, upwind_a + upwind_b) - ((cell + cell_ab) + (cell_a + cell_b)));
}

}  // namespace lodestone::mhd::detail
