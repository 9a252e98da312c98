#pragma once

#include "plane_transform.hpp"

namespace lodestone::solar::detail {

/// The current-free field in the box that has a given B_z in one layer. Every call is collective.
class PotentialVolume {
 public:
  /// Without a `potential_top`, the field is vertical there.
  PotentialVolume(const Domain& domain, bool potential_top);

  static double bytes(const Block& block) { return PlaneTransform::bytes(block, 2); }

  /// Takes B_z from field 0 of `map`, which is given over the columns of the lowest blocks.
  void take_map(const Fields& map);

  /// Takes B_z from a layer of `u`.
  void take_layer(const Fields& u, int level);

  /// Adds the field that has that B_z in layer `base` to the layers of `u` from `first` up. Below
  /// `base` it is vertical.
  void add(int base, int first, const Fields& u);

  /// This rank's share of its energy from layer `base` up.
  double energy(int base);

 private:
  Block block_;
  bool potential_top_;
  Communicator column_;
  SharedFields sources_;  ///< as induction.hpp has them; only B_z is not zero
  PlaneTransform transform_;
};

}  // namespace lodestone::solar::detail
