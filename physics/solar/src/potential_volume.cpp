#include "potential_volume.hpp"

#include "driving/induction.hpp"

namespace lodestone::solar::detail {

/// The decay of a current-free mode with height, from layer `base` up. A vertical top reflects it.
struct Decay {
  double per_layer;
  int base;
  int layers;  ///< from there to the top
  double reflected;

  KOKKOS_FUNCTION Decay(const Modes& modes, Index at, int first, bool potential_top)
      : per_layer(std::sqrt(dot(modes.wave(at), modes.wave(at))) * modes.block.spacing.z),
        base(first),
        layers(modes.block.mesh_cells.z - first),
        reflected(potential_top ? 0 : 1) {}

  KOKKOS_FUNCTION double wave(int above) const {
    return std::exp(-per_layer * above) +
           reflected * std::exp(-per_layer * (2 * layers - 1 - above));
  }

  KOKKOS_FUNCTION double operator()(int level) const {
    return level < base ? 1 : wave(level - base) / wave(0);
  }

  /// The sum of B^2 over the layers, over the square of B_z in the first.
  KOKKOS_FUNCTION double summed_square() const {
    const double path = per_layer * layers * (1 + reflected);
    return per_layer == 0
               ? layers
               : 2 * std::expm1(-2 * path) / (std::expm1(-2 * per_layer) * wave(0) * wave(0));
  }
};

namespace {

constexpr Index flux_plane{0, 0, 1};

void solve_for_layer(const Modes& modes, int base, int level, bool potential_top) {
  for_each(
      "lodestone::solar::potential_modes", modes.range(), KOKKOS_LAMBDA(Index at) {
        const Decay decay(modes, at, base, potential_top);
        Laplacian(modes, at).solve(modes, at, strength_in(modes.block, level, decay));
      });
}

void weigh_by_energy(const Modes& modes, int base, bool potential_top) {
  for_each(
      "lodestone::solar::potential_weights", modes.range(), KOKKOS_LAMBDA(Index at) {
        for (int plane = 0; plane < 3; ++plane) {
          modes.multiply(at, 1, plane, Decay(modes, at, base, potential_top).summed_square(), 0);
        }
      });
}

/// Sets B_z of `sources` from a layer of one field, or to zero if the block does not hold it.
void set_flux(const Fields& from, int field, int z, bool holds, const Fields& sources) {
  for_each(
      "lodestone::solar::take_flux", sources.range().with(2, 1, 2),
      KOKKOS_LAMBDA(Index at) { sources(0, at) = holds ? from(field, {at.x, at.y, z}) : 0; });
}

double overlap_of(const Block& block, const Fields& sources, const Fields& weighted) {
  return sum_over(
      "lodestone::solar::potential_energy", own_layers(block, 0, 1).shifted(flux_plane),
      KOKKOS_LAMBDA(Index at) { return sources(0, at) * weighted(0, at); });
}

}  // namespace

PotentialVolume::PotentialVolume(const Domain& domain, bool potential_top)
    : block_(domain.block()),
      potential_top_(potential_top),
      column_(domain.column()),
      sources_("lodestone::solar::potential_volume", 2, block_.interior().with(2, 0, 2)),
      transform_(block_, domain.communicator(), block_.offset.z == 0, 2) {}

void PotentialVolume::take_map(const Fields& map) {
  set_flux(map, 0, 0, block_.offset.z == 0, sources_.fields());
}

void PotentialVolume::take_layer(const Fields& u, int level) {
  const bool holds = !own_layers(block_, level, level + 1).empty();
  set_flux(u, state::field + 2, level - block_.offset.z, holds, sources_.fields());
  sources_.sum_over(column_);
}

void PotentialVolume::add(int base, int first, const Fields& u) {
  for (int level = first; level < block_.mesh_cells.z; ++level) {
    transform_.apply(sources_.fields(), [&](const Modes& modes) {
      solve_for_layer(modes, base, level, potential_top_);
    });
    induce(block_, transform_.values(), level, {1, 1}, u);
  }
  add_net_flux(own_layers(block_, first, block_.mesh_cells.z), transform_.values(), u);
}

double PotentialVolume::energy(int base) {
  transform_.apply(sources_.fields(),
                   [&](const Modes& modes) { weigh_by_energy(modes, base, potential_top_); });
  return 0.5 * block_.cell_volume() * overlap_of(block_, sources_.fields(), transform_.values());
}

}  // namespace lodestone::solar::detail
