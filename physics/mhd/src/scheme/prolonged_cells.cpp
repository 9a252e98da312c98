#include "scheme/prolonged_cells.hpp"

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

}  // namespace

template <class Real>
void mend_ghosts(const Prolonged& cells, const Metric& metric, const Layout& layout,
                 const BasicFields<Real>& u) {
  if (layout.isothermal == 0) {
    cells.coarse_cells.for_each("lodestone::mhd::mend_children",
                                MendChildren<Real>{cells.coarse, metric, layout, u, nullptr});
  }
}

template void mend_ghosts(const Prolonged&, const Metric&, const Layout&,
                          const BasicFields<float>&);
template void mend_ghosts(const Prolonged&, const Metric&, const Layout&, const Fields&);

double mend_new_cells(const Prolonged& cells, const Metric& metric, const Layout& layout,
                      const Fields& u) {
  double added = 0;
  if (layout.isothermal == 0) {
    const Kokkos::View<double> sum("lodestone::mhd::added_energy");
    cells.coarse_cells.for_each("lodestone::mhd::mend_children",
                                MendChildren<double>{cells.coarse, metric, layout, u, sum.data()});
    Kokkos::deep_copy(added, sum);
  }
  return added;
}

}  // namespace lodestone::mhd::detail
