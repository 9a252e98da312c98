#pragma once

#include <memory>

#include "lodestone/domain.hpp"
#include "lodestone/linear/krylov.hpp"

namespace lodestone::linear {

/// The matrix of a diffusion problem, and a multigrid cycle that approximates its inverse. A cell's
/// row is leak x + the sum over its faces of conductance (x - the neighbour's x), where x is zero
/// beyond a wall. Both are symmetric, so they suit conjugate gradients.
class Multigrid {
 public:
  /// Positions in `coefficients`. Add an axis to `conductance`.
  static constexpr int conductance = 0;
  static constexpr int leak = 3;

  /// Collective.
  explicit Multigrid(const Domain& domain);
  ~Multigrid();
  Multigrid(const Multigrid&) = delete;
  Multigrid& operator=(const Multigrid&) = delete;

  static double bytes(const Block& block);

  /// Set the leak in the block's cells and the conductance on their faces, none of them negative,
  /// and then call `update`. The conductance across a collapsed axis stays zero.
  const Fields& coefficients() const;
  /// Collective.
  void update();
  /// Collective. Sets them, and updates, for minus the Laplacian times each cell's volume.
  void set_to_laplacian(const Domain& domain);

  /// Both refer to this object.
  Operator product() const;
  Operator cycle() const;

 private:
  std::unique_ptr<detail::MultigridLevel> finest_;
};

}  // namespace lodestone::linear
