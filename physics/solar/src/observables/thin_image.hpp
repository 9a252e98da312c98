#pragma once

#include "observables/views.hpp"
#include "thin_emission.hpp"

namespace lodestone::solar::detail {

/// The integral of optically thin emission along one axis of the box. Nothing absorbs it.
class ThinImage {
 public:
  /// Collective.
  ThinImage(const ThinView& view, const Domain& domain);

  /// Collective.
  void update(const Work& work, const Fields& u) const;

  /// The map's fields, on the block's last layer along the axis.
  const Fields& image() const { return sums_; }

 private:
  int axis_;
  ThinEmission emission_;
  Communicator line_;  ///< the blocks that lie behind each other
  Fields sums_;
  SharedFields shared_;
};

}  // namespace lodestone::solar::detail
