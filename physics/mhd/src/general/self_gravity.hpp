#pragma once

#include "lodestone/linear.hpp"
#include "physics_settings.hpp"

namespace lodestone::mhd::detail {

inline const std::string gravity_counter = "gravity_iterations";

/// Poisson's equation, by conjugate gradients with a multigrid cycle.
class SelfGravity {
 public:
  /// Collective.
  SelfGravity(const Domain& domain, const GravitySettings& settings);

  static double bytes(const Block& block);

  /// With one layer of ghosts.
  const Fields& potential() const { return potential_; }

  /// Collective. Starts from the last potential, and leaves it alone if it still holds. Returns
  /// the number of iterations.
  int solve(Domain& domain, const Fields& u);

 private:
  const GravitySettings* settings_;
  linear::Multigrid multigrid_;
  linear::Krylov krylov_;
  linear::Vector right_side_;
  linear::Vector unknowns_;
  Fields potential_;
};

}  // namespace lodestone::mhd::detail
