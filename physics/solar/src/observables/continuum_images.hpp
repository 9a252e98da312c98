#pragma once

#include "observables/views.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {

/// Follows straight rays from the bottom to each corner of the top, through the periodic sides.
/// They may cross any block, so the ranks share the medium, one level of corners at a time.
class ContinuumImages {
 public:
  ContinuumImages(const std::vector<ContinuumView>& views, const Domain& domain);

  /// Collective.
  void update(const Work& work, const Fields& u);

  /// Field n is the image of view n, over the block's columns.
  const Fields& images() const { return images_; }

 private:
  void share_level(const Work& work, const Fields& u, int level) const;

  const std::vector<ContinuumView>* views_;
  Communicator ranks_;
  SharedFields shared_;
  Fields levels_;  ///< extinction and source of each view, on two whole levels that take turns
  Fields images_;
};

}  // namespace lodestone::solar::detail
