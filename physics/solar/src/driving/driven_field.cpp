#include "driving/driven_field.hpp"

#include "driving/induction.hpp"
#include "potential_volume.hpp"

namespace lodestone::solar::detail {

/// The electric field of a step, which falls from 1 in the first layer.
struct Taper {
  int depth;

  /// A map's flux is spread over a few layers. What the ghosts carried in stays at the wall, or the
  /// first layer would never fill, and they would go on pumping.
  Taper(const Block& block, bool has_map)
      : depth(has_map ? std::min(4, block.mesh_cells.z - 2) : 1) {}

  /// The derivative reaches two layers further than the profile.
  int layers_reached() const { return depth + 2; }

  KOKKOS_FUNCTION double operator()(int level) const {
    const double root = 1 - static_cast<double>(level) / depth;
    return level < depth ? root * root : 0;
  }
};

namespace {

void solve_for_step(const Modes& modes) {
  for_each(
      "lodestone::solar::induction_modes", modes.range(),
      KOKKOS_LAMBDA(Index at) { Laplacian(modes, at).solve(modes, at, {1, 1}); });
}

/// In one layer of a column, or 0 if the block does not hold that layer.
KOKKOS_FUNCTION double divergence_in(const Block& block, const Fields& u, Index foot, int level) {
  const Index at = foot + along(2, level - block.offset.z);
  return at.z >= 0 && at.z < block.cells.z
             ? divergence<double>(u, state::field, u.offset(at), block.inverse_spacing())
             : 0;
}

/// Sets the first plane of `sources` to the divergence of the first two layers, less what it held.
void note_divergence(const Block& block, const Fields& u, const Fields& sources, bool afresh) {
  for_each(
      "lodestone::solar::bottom_divergence", sources.range().with(2, 0, 1),
      KOKKOS_LAMBDA(Index foot) {
        for (int level = 0; level < 2; ++level) {
          sources(level, foot) =
              divergence_in(block, u, foot, level) - (afresh ? 0 : sources(level, foot));
        }
      });
}

void compare_with_map(const Block& block, const Fields& u, const DrivenValues& maps,
                      const Fields& sources) {
  for_each(
      "lodestone::solar::missing_flux", sources.range().with(2, 0, 1), KOKKOS_LAMBDA(Index at) {
        constexpr int vertical = state::field + 2;
        sources(0, at + along(2)) =
            block.offset.z == 0 ? maps.value_or(vertical, at, 0) - u(vertical, at) : 0;
      });
}

void inject_flux(const Block& block, const DrivenValues& maps, double dt, const Fields& u) {
  for_each(
      "lodestone::solar::inject_flux", own_layers(block, 0, 2), KOKKOS_LAMBDA(Index at) {
        const Vec3 rate = maps.injection(block, at);
        u(state::field, at) += dt * rate.x;
        u(state::field + 1, at) += dt * rate.y;
      });
}

/// On a wall, whatever horizontal field is needed enters to give the first two layers that of the
/// maps; in the first alone, the wall's drag would use up half of its stress. The repair then takes
/// out its divergence, which leaves the maps' vertical current.
void impose_horizontal_field(const Block& block, const DrivenValues& maps, const Fields& u) {
  for_each(
      "lodestone::solar::impose_field", own_layers(block, 0, 2), KOKKOS_LAMBDA(Index at) {
        for (int field = state::field; field < state::field + 2; ++field) {
          u(field, at) = maps.value_or(field, at, u(field, at));
        }
      });
}

/// Horizontal field that came in with a divergence must bring its vertical flux through the wall.
void follow_inflow(const Block& block, const Fields& u, const Fields& sources) {
  const Taper taper(block, false);
  double fall = 0;
  for (int level = 0; level < taper.layers_reached(); ++level) {
    fall -= strength_in(block, level, taper).slope;
  }
  const double height = 1 / fall;
  for_each(
      "lodestone::solar::entering_flux", sources.range().with(2, 0, 1), KOKKOS_LAMBDA(Index at) {
        const double now = divergence_in(block, u, at, 0) + divergence_in(block, u, at, 1);
        sources(0, at + along(2)) = height * (now - (sources(0, at) + sources(1, at)));
      });
}

}  // namespace

DrivenField::DrivenField(const Settings& settings, const Domain& domain)
    : block_(domain.block()),
      has_map_(settings.driving->given.at(state::field + 2)),
      potential_top_(settings.potential_field),
      column_(domain.column()),
      sources_("lodestone::solar::driven_field", 2, block_.interior().with(2, 0, 2)),
      transform_(block_, domain.communicator(), block_.offset.z == 0, 2) {}

void DrivenField::start(const Domain& domain, const DrivenValues& maps) {
  if (has_map_) {
    compare_with_map(block_, domain.state(), maps, sources_.fields());
    PotentialVolume potential(domain, potential_top_);
    potential.take_map({&sources_.fields()(0, along(2)), 1, columns_of(block_)});
    potential.add(0, 0, domain.state());
  }
}

void DrivenField::apply_electric_field(const Fields& u, const DrivenValues& maps, double dt) const {
  inject_flux(block_, maps, dt, u);
}

void DrivenField::apply_wall_field(const Fields& u, const DrivenValues& maps) const {
  impose_horizontal_field(block_, maps, u);
}

void DrivenField::begin_step(const Fields& u) const {
  note_divergence(block_, u, sources_.fields(), true);
}

void DrivenField::note_inflow(const Fields& u) const {
  if (!has_map_) {
    follow_inflow(block_, u, sources_.fields());
  }
}

void DrivenField::end_step(const Fields& u, const DrivenValues& maps) {
  note_divergence(block_, u, sources_.fields(), false);
  sources_.sum_over(column_);  // the second layer may lie in the block above
  if (has_map_) {
    compare_with_map(block_, u, maps, sources_.fields());
  }
  transform_.apply(sources_.fields(), solve_for_step);
  const Taper taper(block_, has_map_);
  for (int level = 0; level < taper.layers_reached(); ++level) {
    induce(block_, transform_.values(), level, strength_in(block_, level, taper), u);
  }
  if (has_map_) {
    add_net_flux(block_.interior(), transform_.values(), u);
  }
}

}  // namespace lodestone::solar::detail
