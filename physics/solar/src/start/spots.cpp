#include "start/spots.hpp"

#include <numbers>

namespace lodestone::solar::detail {

/// A self-similar tube with a Gaussian profile. In a mesh that is collapsed along x or y it is a
/// sheet.
struct Tube {
  Spot spot;
  Block block;
  int surface;

  KOKKOS_FUNCTION bool is_round() const { return block.active(0) && block.active(1); }

  /// The field on the axis over that at the surface.
  KOKKOS_FUNCTION double gain(int z) const {
    const int below = surface - block.offset.z - z;
    return below > 0 ? std::pow(spot.bottom_field / spot.field, below / (surface + 0.5)) : 1;
  }

  /// The square of the radius.
  KOKKOS_FUNCTION double area(double gain) const {
    return spot.radius * spot.radius / (is_round() ? gain : gain * gain);
  }

  /// The sum of `term(offset from the axis)` over the nearest periodic images.
  template <class Term>
  KOKKOS_FUNCTION auto over_images(Index at, const Term& term) const {
    Vec3 nearest = nearest_image(block, block.position(at) - spot.centre);
    nearest.z = 0;
    decltype(term(nearest)) sum{};
    const Index reach{block.active(0) ? 1 : 0, block.active(1) ? 1 : 0, 0};
    for (int y = -reach.y; y <= reach.y; ++y) {
      for (int x = -reach.x; x <= reach.x; ++x) {
        sum = sum + term(nearest + Vec3{x * block.mesh_cells.x * block.spacing.x,
                                        y * block.mesh_cells.y * block.spacing.y, 0});
      }
    }
    return sum;
  }

  KOKKOS_FUNCTION double vertical_field(Index at, double gain) const {
    return over_images(at, [&](Vec3 offset) {
      return spot.field * gain * std::exp(-dot(offset, offset) / area(gain));
    });
  }

  /// The horizontal vector whose divergence is B_z of the tube less that at the surface. Its
  /// derivative along z is minus the horizontal field.
  KOKKOS_FUNCTION Vec3 gathered(Index at) const {
    const double own = area(gain(at.z));
    return over_images(at, [&](Vec3 offset) {
      const double squared = dot(offset, offset) + 1e-12 * own;
      const double scale =
          is_round()
              ? 0.5 * area(1) / squared *
                    (std::expm1(-squared / area(1)) - std::expm1(-squared / own))
              : 0.5 * std::sqrt(std::numbers::pi * area(1) / squared) *
                    (std::erf(std::sqrt(squared / own)) - std::erf(std::sqrt(squared / area(1))));
      return spot.field * scale * offset;
    });
  }
};

/// The field is the solver's own differences of a potential, so it has no divergence.
struct DeepenSpot {
  Tube tube;
  eos::Gas gas;
  double surface_pressure;
  double gravity;
  Fields values;

  KOKKOS_FUNCTION Vec3 slope(Index at, int axis) const {
    const auto across = [&](int cells) {
      return tube.gathered(at + along(axis, cells)) - tube.gathered(at - along(axis, cells));
    };
    return tube.block.inverse_spacing()[axis] * central(across(1), across(2));
  }

  KOKKOS_FUNCTION double magnetic_pressure(Index at) const {
    const double field = tube.vertical_field(at, tube.gain(at.z)) / gauss_per_unit;
    return 0.5 * field * field;
  }

  /// The field takes the place of some of the gas's pressure, and bears some of its weight. Above
  /// the surface the gas is thinned as it is there.
  KOKKOS_FUNCTION void make_room(Index at, bool below_surface) const {
    constexpr double least_share = 0.02;
    constexpr double most_cooling = 3;
    double& density = values(Start::density, at);
    double& energy = values(Start::internal_energy, at);
    const double pressure = gas.pressure(gas.locate(density, energy / density));
    const double share = simd::max(
        1 - magnetic_pressure(at) / (below_surface ? pressure : surface_pressure), least_share);
    const double lift = (magnetic_pressure(at - along(2)) - magnetic_pressure(at + along(2))) /
                        (2 * tube.block.spacing.z);
    const double balanced = below_surface && gravity > 0 ? 1 - lift / (gravity * density) : share;
    density *= simd::clamp(balanced, share, most_cooling * share);
    energy = density * gas.energy_where(eos::log_pressure, std::log(share * pressure), density);
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const int level = tube.block.offset.z + at.z;
    if (level < tube.surface + 2) {
      const Vec3 lean = slope(at, 2);
      values(Start::field, at) -= lean.x;
      values(Start::field + 1, at) -= lean.y;
      values(Start::field + 2, at) += slope(at, 0).x + slope(at, 1).y;
    }
    make_room(at, level < tube.surface);
  }
};

std::vector<Spot> read_spots(const Section& tables, const Mesh& mesh) {
  std::vector<Spot> spots;
  for (const std::string& name : tables.tables()) {
    const Section keys = tables.section(name);
    const double field = keys.get("field", 3000.0);
    const Spot spot{read_horizontal_position(keys, mesh), keys.require<double>("radius", positive),
                    field, keys.get("bottom_field", 2 * field)};
    if (!(spot.bottom_field / field > 0) || field == 0) {
      keys.reject(field == 0 ? "field" : "bottom_field",
                  "give both fields the same sign, in gauss");
    }
    for (int axis = 0; axis < 2; ++axis) {
      if (mesh.active(axis) && (spot.radius < 2 * mesh.spacing(axis) ||
                                2 * spot.radius > mesh.upper[axis] - mesh.lower[axis])) {
        keys.reject("radius", "give it in cm, from two cells to half the width of the box");
      }
    }
    spots.push_back(spot);
  }
  return spots;
}

void add_spot_to_map(const Spot& spot, const Block& block, const Fields& map) {
  const Tube tube{spot, block, 0};
  for_each(
      "lodestone::solar::spot_map", map.range(),
      KOKKOS_LAMBDA(Index at) { map(0, at) += tube.vertical_field(at, 1); });
}

void deepen_spot(const Spot& spot, int surface, double surface_pressure, const Start& start) {
  const Block& block = start.domain->block();
  for_each("lodestone::solar::deepen_spot", block.interior(),
           DeepenSpot{{spot, block, surface},
                      start.gas->device(),
                      surface_pressure,
                      start.gravity,
                      start.values});
}

}  // namespace lodestone::solar::detail
