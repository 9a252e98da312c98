#include "scheme/level_heat.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// A child with less than this share of its parent's heat is mended.
constexpr double least_child_share = 0.25;
/// Below this share of it, conserving would cool the children too much.
constexpr double least_mended_share = 0.05;

template <class Real>
struct MendChildren {
  Fields coarse;
  Metric metric;
  Layout layout;
  BasicFields<Real> u;
  double* added_energy;  ///< null for ghosts

  template <class Visit>
  LODESTONE_INLINE void each_child(Index parent, const Visit& visit) const {
    const Vec3& active = metric.placement(parent).inverse_spacing;
    for (int z = 0; z < (active.z != 0 ? 2 : 1); ++z) {
      for (int y = 0; y < (active.y != 0 ? 2 : 1); ++y) {
        for (int x = 0; x < (active.x != 0 ? 2 : 1); ++x) {
          visit(2 * parent + Index{x, y, z});
        }
      }
    }
  }

  /// Kinetic and magnetic, at this velocity.
  LODESTONE_INLINE double other_energy(Index child, Vec3 velocity) const {
    const double field = layout.magnetic ? square_norm(centre_field(u, u.offset(child))) : 0;
    return 0.5 * (u(state::density, child) * square_norm(velocity) + field);
  }

  /// The internal energy that the children of a new cell take.
  LODESTONE_INLINE double conserving_heat(Index at, const Flow<double>& parent) const {
    double volume = 0;
    double other = 0;
    each_child(at, [&](Index child) {
      volume += metric.volume(child);
      other += metric.volume(child) * other_energy(child, parent.velocity);
    });
    const double heat = coarse(state::energy, at) - other / volume;
    if (heat > least_mended_share * parent.internal_energy) {
      return heat;
    }
    Kokkos::atomic_add(added_energy, volume * (parent.internal_energy - heat));
    return parent.internal_energy;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Flow<double> parent = flow_at(coarse, at, layout);
    double coldest = parent.internal_energy;
    each_child(at, [&](Index child) {
      coldest = simd::min(coldest, flow_at(u, child, layout).internal_energy);
    });
    if (coldest >= least_child_share * parent.internal_energy || !parent.physical()) {
      return;
    }
    const double heat =
        added_energy != nullptr ? conserving_heat(at, parent) : parent.internal_energy;
    each_child(at, [&](Index child) {
      for (int axis = 0; axis < 3; ++axis) {
        u(state::momentum + axis, child) =
            static_cast<Real>(u(state::density, child) * parent.velocity[axis]);
      }
      u(state::energy, child) = static_cast<Real>(heat + other_energy(child, parent.velocity));
    });
  }
};

/// A coarse cell's field is the mean of its outer faces alone, and may be stronger than its
/// children's.
template <class Real>
struct MendRestricted {
  Fields earlier_heat;  ///< no fields for ghosts
  Metric metric;
  Layout layout;
  BasicFields<Real> u;
  double* added_energy;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Flow<double> flow = flow_at(u, at, layout);
    const bool is_ghost = earlier_heat.count() == 0;
    const double heat = is_ghost ? least_internal_energy<Real>(flow) : earlier_heat(0, at);
    if (flow.internal_energy < least_mended_share * heat) {
      u(state::energy, at) += static_cast<Real>(heat - flow.internal_energy);
      if (!is_ghost) {
        Kokkos::atomic_add(added_energy, metric.volume(at) * (heat - flow.internal_energy));
      }
    }
  }
};

bool field_can_take_heat(const Layout& layout) { return layout.magnetic && layout.isothermal == 0; }

template <class Real>
void mend(const LevelCrossing& cells, const Fields& earlier_heat, const Metric& metric,
          const Layout& layout, const BasicFields<Real>& u, double* added_energy) {
  if (layout.isothermal == 0) {
    cells.parents.for_each("lodestone::mhd::mend_children",
                           MendChildren<Real>{cells.coarse, metric, layout, u, added_energy});
  }
  if (field_can_take_heat(layout)) {
    cells.restricted.for_each("lodestone::mhd::mend_restricted",
                              MendRestricted<Real>{earlier_heat, metric, layout, u, added_energy});
  }
}

}  // namespace

template <class Real>
void mend_ghosts(const LevelCrossing& cells, const Metric& metric, const Layout& layout,
                 const BasicFields<Real>& u) {
  mend(cells, {}, metric, layout, u, nullptr);
}

template void mend_ghosts(const LevelCrossing&, const Metric&, const Layout&,
                          const BasicFields<float>&);
template void mend_ghosts(const LevelCrossing&, const Metric&, const Layout&, const Fields&);

Fields heat_of_cells(const Domain& domain, const Layout& layout) {
  if (!field_can_take_heat(layout)) {
    return {};
  }
  const Fields heat = domain.make_fields("lodestone::mhd::heat", 1);
  const Fields u = domain.state();
  for_each(
      "lodestone::mhd::heat", domain.block().interior(),
      KOKKOS_LAMBDA(Index at) { heat(0, at) = flow_at(u, at, layout).internal_energy; });
  return heat;
}

double mend_new_cells(const LevelCrossing& cells, const Fields& earlier_heat, const Domain& domain,
                      const Layout& layout) {
  const Kokkos::View<double> sum("lodestone::mhd::added_energy");
  mend(cells, earlier_heat, domain.metric(), layout, domain.state(), sum.data());
  double added = 0;
  Kokkos::deep_copy(added, sum);
  return added;
}

}  // namespace lodestone::mhd::detail
