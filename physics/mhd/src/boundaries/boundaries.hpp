#pragma once

#include <array>

#include "boundaries/axis.hpp"
#include "boundaries/shear.hpp"
#include "lodestone/domain.hpp"
#include "scheme/level_heat.hpp"
#include "scheme/orbital_speed.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// What MHD adds to the core's boundaries: fixed and user-defined ghost states, its own walls, the
/// axis of symmetry and the ends of a shearing box.
class Boundaries {
 public:
  /// Collective. Fixed boundaries take their values from the problem, on a restart too.
  Boundaries(const Settings& settings, Domain& domain, const MeshSums& sums);

  static double bytes(const Settings& settings, const Block& block);

  SymmetryAxis& axis() { return axis_; }
  ShearingEnds& shear() { return shear_; }

  /// Collective.
  template <class Real>
  void fill_ghosts(const BasicFields<Real>& u, double time) {
    domain_->fill_ghosts(
        u, [&](const Wall& wall) { complete(wall, u, time); },
        [&](const LevelCrossing& cells) { mend_ghosts(cells, metric_, settings_->layout, u); });
    axis_.fill_ghosts(u);
    shear_.fill_ghosts(u, time);
  }

  /// Collective. As `Domain::fill_ghosts_during`, for a run without seams.
  template <class Real>
  void fill_ghosts_during(const BasicFields<Real>& u, double time,
                          const std::function<void(const Range&)>& work) const {
    domain_->fill_ghosts_during(u, work, [&](const Wall& wall) { complete(wall, u, time); });
  }

  /// Collective. Makes the electric field agree across the axis or a shear.
  void join_edges(Values edges, double time) {
    axis_.join_edges(edges);
    shear_.match_edges(edges, time);
  }

  /// The crossing rates below are then those that the sliding rings see.
  void set_orbit(const OrbitalSpeed& orbit);

  /// The highest crossing rate of the gas that fixed boundaries and modules put beside this block.
  template <class Real>
  double crossing_rate_beyond(const BasicFields<Real>& u, double time) const;

 private:
  /// Completes what the core has filled in beyond a wall.
  template <class Real>
  void complete(const Wall& wall, const BasicFields<Real>& u, double time) const;

  const Settings* settings_;
  Domain* domain_;
  const MeshSums* sums_;
  Block block_;
  Metric metric_;
  std::vector<Wall> walls_;
  AxisTable centres_;
  /// Primitive values beyond each wall that has its own. Fixed ones keep the field on faces, and
  /// those of a module have one more field, which is 1 in the ghosts that it covers.
  std::array<std::array<Fields, 2>, 3> held_;
  OrbitalSpeed orbit_;
  double fixed_rate_ = 0;
  SymmetryAxis axis_;
  ShearingEnds shear_;
};

}  // namespace lodestone::mhd::detail
