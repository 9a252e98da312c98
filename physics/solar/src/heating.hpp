#pragma once

#include <variant>

#include "lodestone/radiation/transfer.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {

/// Hot thin gas is far from equilibrium with radiation, and is left to the optically thin losses.
template <class Real>
LODESTONE_INLINE auto is_coronal(const Work& work, Real temperature, Real pressure) {
  return temperature > 2e4 && pressure < work.coronal_pressure;
}

/// The transfer of radiation through the state, in the precision that the settings ask for.
class RadiativeHeating {
 public:
  /// Collective.
  RadiativeHeating(const Settings& settings, const Domain& domain, const Work& work);
  static double bytes(const Settings& settings, const Block& block);

  /// Collective. Sets `work.held` on the block's cells. On their corners it sets `emission_growth`,
  /// for `stiffness_of`.
  void update(const Work& work, const Fields& u, const Fields& emission_growth);

  /// As radiation::Transfer::emergent.
  const Fields& emergent() const;

 private:
  template <class Real>
  using Pointer = std::unique_ptr<radiation::BasicTransfer<Real>>;

  radiation::Opacity opacity_;
  std::variant<Pointer<double>, Pointer<float>> transfer_;
};

}  // namespace lodestone::solar::detail
