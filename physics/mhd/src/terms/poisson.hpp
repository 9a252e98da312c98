#pragma once

#include "terms/fourier_poisson.hpp"
#include "terms/iterative_poisson.hpp"

namespace lodestone::mhd::detail {

/// The potential of a density, by the method that suits the run.
class Poisson {
 public:
  /// Collective.
  explicit Poisson(Workspace& work);

  static double bytes(const Settings& settings, const Block& block);

  /// Whether a solve starts from the last potential.
  bool iterates() const { return iterative_.has_value(); }
  /// With one layer of ghosts.
  const Fields& potential() const {
    return direct_ ? direct_->potential() : iterative_->potential();
  }

  /// Collective. For the density in field 0 of `u`. Returns the number of iterations.
  template <class Real>
  int solve(const BasicFields<Real>& u, double time) {
    if (iterative_) {
      return iterative_->solve(*domain_, u);
    }
    direct_->solve(u, time);
    return 0;
  }

 private:
  Domain* domain_;
  std::optional<FourierPoisson> direct_;
  std::optional<IterativePoisson> iterative_;
};

}  // namespace lodestone::mhd::detail
