#pragma once

#include "lodestone/declaration.hpp"
#include "stepper.hpp"

namespace lodestone::solar::detail {

/// What an observer above the box would see, and the optical depth at 500 nm that locates it.
class SurfaceMaps {
 public:
  static FieldInfo depth_info();
  static std::vector<MapInfo> declared();

  /// Collective. The optical depth goes to the one field of `depth`.
  SurfaceMaps(const Domain& domain, const Fields& depth);

  /// Collective. The results last until the next step.
  void update(Domain& domain, const Stepper& stepper, const radiation::Opacity& opacity);

  /// In the order declared.
  const Fields& maps() const { return maps_.fields(); }

 private:
  void pass_depths_down() const;

  Communicator column_;
  SharedFields own_depths_;  ///< of this block's columns, through cell centres and through corners
  SharedFields depths_above_;
  SharedFields maps_;
  Fields depth_;
};

}  // namespace lodestone::solar::detail
