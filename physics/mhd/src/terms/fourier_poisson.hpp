#pragma once

#include "lodestone/linear/fourier.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// Poisson's equation, solved exactly where x and y are periodic or shearing. Along z the box is
/// periodic too, or a slab with nothing above and below.
class FourierPoisson {
 public:
  explicit FourierPoisson(Workspace& work);

  static double bytes(const Block& block);

  /// With one layer of ghosts.
  const Fields& potential() const { return potential_; }

  /// Collective. For the density in field 0 of `u`.
  template <class Real>
  void solve(const BasicFields<Real>& u, double time);

 private:
  using Direction = linear::FourierTransform::Direction;

  /// Gives this rank the part `wanted` of the modes.
  void move_to(const Range& wanted);
  /// Gives it whole lines along `axis`.
  void gather_lines(int axis);
  void transform(int axis, Direction direction);
  void solve_columns(double slip);

  Workspace* work_;
  bool slab_;
  /// Of the modes. Those of a slab include one more plane at each end, so their z is 1 more.
  Index shape_;
  Range own_;
  std::array<linear::FourierTransform, 3> transforms_;
  Fields heights_;     ///< the centre and the width of each plane of a slab
  Fields horizontal_;  ///< the eigenvalues of minus the Laplacian along x and y
  Fields vertical_;
  Fields modes_;
  Fields spare_;
  Fields potential_;
};

}  // namespace lodestone::mhd::detail
