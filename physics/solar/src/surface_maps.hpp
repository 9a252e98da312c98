#pragma once

#include "lodestone/declaration.hpp"
#include "stepper.hpp"

namespace lodestone::solar::detail {

/// What an observer above the box would see, and the optical depth at 500 nm that locates it.
class SurfaceMaps {
 public:
  static FieldInfo depth_info();
  static std::vector<MapInfo> declared();

  /// Collective.
  explicit SurfaceMaps(const Domain& domain);

  /// Collective. The results last until the next step.
  void update(Domain& domain, const Stepper& stepper, const radiation::Opacity& opacity);

  /// Returns false if `name` is neither a map nor the optical depth.
  bool derive(const std::string& name, const Fields& out) const;

 private:
  void pass_depths_down() const;

  Communicator column_;
  SharedFields own_depths_;  ///< of this block's columns, through cell centres and through corners
  SharedFields depths_above_;
  SharedFields maps_;
  Fields depth_;
};

}  // namespace lodestone::solar::detail
