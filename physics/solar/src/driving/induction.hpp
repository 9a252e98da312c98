#pragma once

// Changes of the field by the curl of a horizontal electric field, which the central differences
// keep free of divergence. A PlaneTransform finds the electric field from two planes of sources:
// the divergences to repair in the first two layers, and the change that B_z is to have.

#include "driving/driver.hpp"
#include "plane_transform.hpp"

namespace lodestone::solar::detail {

/// The planes that the transform returns.
namespace induced {
enum : std::uint8_t {
  repair,  ///< potentials whose horizontal Laplacians are the divergence of the first two layers
  flux,    ///< the same for the change of B_z, and that change without its mean
  mean     ///< the mean of that change
};
}  // namespace induced

/// The potentials are in units of this area. In cm² their round-off would swamp the change of B_z,
/// which shares their complex numbers.
constexpr double potential_unit(const Block& block) { return block.spacing.z * block.spacing.z; }

/// The strength of the electric field in a layer, and its derivative along z.
struct Strength {
  double value;
  double slope;
};

/// A profile along z continues below the bottom as the ghosts of B_z do.
template <class Profile>
KOKKOS_FUNCTION Strength strength_in(const Block& block, int level, const Profile& profile) {
  const auto at = [&](int n) {
    return n < 0 ? continued_to(n, profile(0), profile(1)) : profile(n);
  };
  return {at(level),
          central(at(level + 1) - at(level - 1), at(level + 2) - at(level - 2)) / block.spacing.z};
}

/// The horizontal Laplacian of the central differences, for one mode.
struct Laplacian {
  double true_squared = 0;  ///< the square of the wavenumber
  double seen_squared = 0;  ///< the same as the differences see it

  KOKKOS_FUNCTION Laplacian(const Modes& modes, Index at) {
    const Vec3 wave = modes.wave(at);
    true_squared = dot(wave, wave);
    for (int axis = 0; axis < 2; ++axis) {
      const double spacing = modes.block.spacing[axis];
      const double angle = wave[axis] * spacing;
      const double seen = central(2 * std::sin(angle), 2 * std::sin(2 * angle)) / spacing;
      seen_squared += modes.is_shortest(at, axis) ? 0 : seen * seen;
    }
  }

  KOKKOS_FUNCTION double inverse() const { return seen_squared > 0 ? -1 / seen_squared : 0; }

  /// The share of a mode that is driven. The differences hardly see waves shorter than three cells,
  /// which would take a huge horizontal field.
  KOKKOS_FUNCTION double resolved() const {
    return seen_squared > 0 ? simd::min(1.0, 2 * seen_squared / true_squared) : 0;
  }

  /// Sets the planes of `modes.out` for an electric field of this strength.
  KOKKOS_FUNCTION void solve(const Modes& modes, Index at, Strength strength) const {
    const double potential = inverse() / potential_unit(modes.block);
    modes.multiply(at, 0, induced::repair, potential, 0);
    modes.multiply(at, 1, induced::flux, strength.slope * resolved() * potential,
                   strength.value * resolved());
    modes.multiply(at, 1, induced::mean, true_squared == 0 ? 1 : 0, 0);
  }
};

/// Adds the curl of the electric field to one layer of the mesh, if the block holds it.
inline void induce(const Block& block, const Fields& planes, int level, Strength strength,
                   const Fields& u) {
  const Vec3 per_length = block.inverse_spacing();
  for_each(
      "lodestone::solar::induce", own_layers(block, level, level + 1), KOKKOS_LAMBDA(Index at) {
        const Index flux{at.x, at.y, induced::flux};
        const Index repair{at.x, at.y, induced::repair};
        for (int axis = 0; axis < 2; ++axis) {
          const std::int64_t stride = planes.stride(axis);
          const double gradient =
              strength.slope * difference<double>(&planes(0, flux), stride) +
              (level < 2 ? difference<double>(&planes(level, repair), stride) : 0);
          u(state::field + axis, at) -= per_length[axis] * potential_unit(block) * gradient;
        }
        u(state::field + 2, at) += strength.value * planes(1, flux);
      });
}

/// Between periodic sides the same flux crosses every layer, so all must change together.
inline void add_net_flux(const Range& cells, const Fields& planes, const Fields& u) {
  for_each(
      "lodestone::solar::net_flux", cells, KOKKOS_LAMBDA(Index at) {
        u(state::field + 2, at) += planes(0, {at.x, at.y, induced::mean});
      });
}

}  // namespace lodestone::solar::detail
