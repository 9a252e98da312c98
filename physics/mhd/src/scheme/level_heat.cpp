#include "scheme/level_heat.hpp"

#include "lodestone/child_slopes.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Whether conserving may turn a cell's heat into this share of itself. A field that holds over ten
/// times as much energy looks stronger on a finer mesh, by enough to take or give most of the heat.
LODESTONE_INLINE bool is_bearable(double share, double heat, Vec3 field) {
  const bool is_weak_gas = heat < 0.1 * 0.5 * square_norm(field);
  return is_weak_gas ? share > 0.75 && share < 1 / 0.75 : share > 0.05;
}

template <class Real>
struct MendChildren {
  Fields coarse;
  Metric metric;
  Layout layout;
  BasicFields<Real> u;
  double* added_energy;  ///< null if the children need not conserve

  /// Calls `visit(child, which)`, where each part of `which` is 0 or 1.
  template <class Visit>
  LODESTONE_INLINE void each_child(Index parent, const Visit& visit) const {
    const Vec3& active = metric.placement(parent).inverse_spacing;
    for (int z = 0; z < (active.z != 0 ? 2 : 1); ++z) {
      for (int y = 0; y < (active.y != 0 ? 2 : 1); ++y) {
        for (int x = 0; x < (active.x != 0 ? 2 : 1); ++x) {
          visit(2 * parent + Index{x, y, z}, Index{x, y, z});
        }
      }
    }
  }

  /// Kinetic and magnetic.
  LODESTONE_INLINE double other_energy(Index child) const {
    const Flow<double> flow = flow_at(u, child, layout);
    return 0.5 * (flow.density * square_norm(flow.velocity) + square_norm(flow.field));
  }

  /// The children's heat as it is interpolated, and what conserving leaves for it.
  struct Budget {
    double interpolated = 0;
    double left = 0;
  };

  LODESTONE_INLINE Budget budget(Index at, double heat, const ChildSlopes& slopes) const {
    Budget sums;
    each_child(at, [&](Index child, Index which) {
      sums.interpolated += metric.volume(child) * (heat + slopes(which));
      sums.left += metric.volume(child) * (coarse(state::energy, at) - other_energy(child));
    });
    return sums;
  }

  /// The factor on the interpolated heat. If their motions would take most of it, the children all
  /// get their parent's velocity.
  LODESTONE_INLINE double conserving_share(Index at, const Flow<double>& parent,
                                           const ChildSlopes& slopes) const {
    Budget sums = budget(at, parent.internal_energy, slopes);
    if (sums.left < 0.75 * sums.interpolated) {
      each_child(at, [&](Index child, Index /*which*/) {
        for (int axis = 0; axis < 3; ++axis) {
          u(state::momentum + axis, child) =
              static_cast<Real>(u(state::density, child) * parent.velocity[axis]);
        }
      });
      sums = budget(at, parent.internal_energy, slopes);
    }
    if (is_bearable(sums.left / sums.interpolated, parent.internal_energy, parent.field)) {
      return sums.left / sums.interpolated;
    }
    Kokkos::atomic_add(added_energy, sums.interpolated - sums.left);
    return 1;
  }

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(Index at) const {
    const Flow<double> parent = flow_at(coarse, at, layout);
    if (!parent.physical()) {
      return;
    }
    const ChildSlopes slopes(at, ChildSlopes::open_axes(metric, at), [&](Index cell) {
      return simd::max(flow_at(coarse, cell, layout).internal_energy, 0.0);
    });
    const double share = added_energy != nullptr ? conserving_share(at, parent, slopes) : 1;
    each_child(at, [&](Index child, Index which) {
      u(state::energy, child) =
          static_cast<Real>(share * (parent.internal_energy + slopes(which)) + other_energy(child));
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
    if (is_ghost ? flow.internal_energy <= 0
                 : !is_bearable(flow.internal_energy / heat, heat, flow.field)) {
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
                      const Layout& layout, bool conserves) {
  const Kokkos::View<double> sum("lodestone::mhd::added_energy");
  mend(cells, earlier_heat, domain.metric(), layout, domain.state(),
       conserves ? sum.data() : nullptr);
  double added = 0;
  Kokkos::deep_copy(added, sum);
  return added;
}

}  // namespace lodestone::mhd::detail
