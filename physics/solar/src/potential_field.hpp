#pragma once

#include "work.hpp"

namespace lodestone::solar::detail {

/// The current-free field above the box that continues B_z of the top layer. The Fourier sums are
/// products of small matrices, so they run on the device for any size and any split among ranks.
class PotentialField {
 public:
  explicit PotentialField(const Domain& domain);

  /// Collective.
  void update(const Domain& domain) const;

  /// Field 0 holds it over the block and its ghosts, at z = 3 * (layers above the first) +
  /// component.
  const Fields& values() const { return values_; }

 private:
  // Complex matrices, as two fields.
  Fields analyse_x_;
  Fields analyse_y_;
  Fields synthesise_x_;
  Fields synthesise_y_;
  Fields top_layer_;
  Fields rows_;
  Fields spectrum_;
  SharedFields shared_spectrum_;
  Fields spectra_above_;
  Fields rows_above_;
  Fields values_;
};

}  // namespace lodestone::solar::detail
