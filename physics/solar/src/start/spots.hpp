#pragma once

#include "work.hpp"

namespace lodestone::solar::detail {

/// The spots of [spot].
std::vector<Spot> read_spots(const Section& tables, const Mesh& mesh);

/// Adds to field 0 of `map` the spot's B_z at the surface, in gauss.
void add_spot_to_map(const Spot& spot, const Block& block, const Fields& map);

/// Below the layer `surface`, narrows the vertical field of that map to the spot's tube. It also
/// thins the gas to make room for the field's pressure. At the surface the gas has
/// `surface_pressure`.
void deepen_spot(const Spot& spot, int surface, double surface_pressure, const Start& start);

}  // namespace lodestone::solar::detail
