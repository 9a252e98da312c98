#pragma once

// The images that an input asks for. Each is a series of maps with the name of its table.

#include "lodestone/declaration.hpp"
#include "lodestone/solar/modules.hpp"

namespace lodestone::solar::detail {

/// The continuum at one wavelength, seen from one direction.
struct ContinuumView {
  MapInfo map;
  std::shared_ptr<const radiation::OpacityTable> opacity;
  Vec3 direction;  ///< towards the observer
};

/// Optically thin emission, integrated along the axis of its map. A map with one field sums the
/// pieces of the curve, and any other has a field for each.
struct ThinView {
  MapInfo map;
  LossCurve curve;
};

struct Views {
  std::vector<ContinuumView> continuum;
  std::vector<ThinView> thin;
};

/// From [continuum], [emission_measure] and [euv]. No view may have a name that `declaration` has.
Views read_views(const Input& input, const Declaration& declaration, double metallicity);

}  // namespace lodestone::solar::detail
