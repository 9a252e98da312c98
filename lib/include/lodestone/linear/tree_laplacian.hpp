#pragma once

#include <memory>

#include "lodestone/domain.hpp"
#include "lodestone/linear/krylov.hpp"

namespace lodestone::detail {
class LaplacianLevel;
}

namespace lodestone::linear {

/// Minus the Laplacian times each cell's volume, on a Cartesian mesh of many blocks, with zero in
/// the ghosts beyond walls; and a multigrid cycle that approximates its inverse. The gradient on a
/// coarse face is the mean of the fine ones, so the matrix is conservative but not symmetric: solve
/// with BiCGStab or GMRES.
class TreeLaplacian {
 public:
  /// Collective.
  explicit TreeLaplacian(const Domain& domain);
  ~TreeLaplacian();
  TreeLaplacian(const TreeLaplacian&) = delete;
  TreeLaplacian& operator=(const TreeLaplacian&) = delete;

  /// For up to this many levels above the root.
  static double bytes(const Block& block, int levels);

  /// Both refer to this object.
  Operator product() const;
  Operator cycle() const;

 private:
  std::unique_ptr<detail::LaplacianLevel> finest_;
};

}  // namespace lodestone::linear
