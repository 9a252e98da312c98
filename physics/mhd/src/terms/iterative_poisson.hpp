#pragma once

#include <optional>

#include "lodestone/linear.hpp"
#include "terms/self_gravity.hpp"
#include "terms/spherical_harmonics.hpp"

namespace lodestone::mhd::detail {

/// Poisson's equation, by a Krylov method with a multigrid cycle.
class IterativePoisson {
 public:
  /// Collective.
  IterativePoisson(const Domain& domain, const SelfGravitySettings& settings);

  static double bytes(const Block& block, bool on_tree, int levels);

  /// With one layer of ghosts.
  const Fields& potential() const { return potential_; }

  /// Collective. Starts from the last potential, and leaves it alone if it still holds. Returns
  /// the number of iterations.
  template <class Real>
  int solve(Domain& domain, const BasicFields<Real>& u);

 private:
  template <class Real>
  void set_spherical_walls(const Domain& domain, const BasicFields<Real>& u, const Fields& sources);

  const SelfGravitySettings* settings_;
  std::optional<linear::Multigrid> multigrid_;
  std::optional<linear::TreeLaplacian> tree_;    ///< in its place, on many blocks
  std::optional<SphericalHarmonics> harmonics_;  ///< for the walls of a spherical mesh
  linear::Krylov krylov_;
  linear::Vector right_side_;
  linear::Vector unknowns_;
  Fields potential_;
};

}  // namespace lodestone::mhd::detail
