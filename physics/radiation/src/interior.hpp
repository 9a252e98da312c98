#pragma once

// Inside a star no light crosses even one cell, so each corner's radiation follows from its
// neighbours alone. Those levels need no wavefront, and are solved all at once.

#include "wavefront.hpp"

namespace lodestone::radiation::detail {

template <class Real>
struct Interior {
  int bins;
  Real half_spacing;
  BasicFields<Real> medium;
  BasicFields<Real> moments;
  const Tap<Real>* __restrict__ taps;  ///< as Wavefronts holds them
  int taps_per_family;
};

/// The levels, from the lowest up, in which a piece of twice `half_length` is opaque at every
/// corner.
template <class Real>
int count_opaque_levels(const Block& block, int bins, const BasicFields<Real>& medium,
                        Real half_length);

/// Sets the moments on the lowest `levels` of a block that stands on the bottom of the mesh. The
/// optical depth of the level above must be set.
template <class Real>
void solve_opaque_levels(const Interior<Real>& interior, int levels);

}  // namespace lodestone::radiation::detail
