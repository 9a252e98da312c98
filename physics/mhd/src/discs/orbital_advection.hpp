#pragma once

#include <functional>

#include "lodestone/rings.hpp"
#include "tallies.hpp"
#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The speed along the azimuth of a circular orbit, in the frame of the mesh.
struct CircularOrbit {
  ExternalPotential potential;
  Geometry geometry = Geometry::cartesian;
  double rotation = 0;
  double shear = 0;
  double step = 0;       ///< for the potential's differences
  double direction = 0;  ///< 1 or -1, and 0 for no speed at all

  CircularOrbit() = default;
  CircularOrbit(const Settings& settings, double sense);

  /// `position` is in the mesh's coordinates. Its azimuth does not count.
  KOKKOS_FUNCTION double operator()(Vec3 position) const {
    if (geometry == Geometry::cartesian || direction == 0) {
      return direction == 0 ? 0 : -shear * rotation * position.x;
    }
    position[azimuth_axis(geometry)] = 0;
    const Vec3 r = to_cartesian(geometry, position);
    const double square = -r.x * potential.pull(r, step).x;
    return direction * std::copysign(std::sqrt(square > 0 ? square : 0), r.x) - rotation * r.x;
  }
};

/// Takes the orbital speed out of the limit on the step. The stages then move the gas only as its
/// rings see it, and between them the rings slide to where they are at the next stage's time. So
/// every term acts on true velocities at true positions, and the step keeps its order.
template <class Real>
class OrbitalAdvection {
 public:
  using State = BasicFields<Real>;

  /// Collective.
  explicit OrbitalAdvection(Workspace& work);

  static double bytes(const Settings& settings, const Block& block);

  explicit operator bool() const { return direction() != 0; }
  /// 0 if it is off.
  double direction() const { return work_->orbit_direction; }
  /// For the log; empty on a mesh without orbits.
  std::string remark() const;

  /// Collective. Turns it on or off as the tallies say. A run's first state decides that, by the
  /// inverse of the longest step, which `step_rate` gives.
  void adopt(const State& u, const std::function<double()>& step_rate, Tallies& tallies);

  /// Keeps each slide within reach of the rings.
  double step_rate() const;

  /// Collective. Sets the cells and faces of `to`, without their ghosts.
  void slide(const State& from, const State& to, double dt);
  /// Collective. The same for one field, which is a density.
  void slide_density(const Fields& from, const Fields& to, double dt);

 private:
  void set_direction(double direction);
  double choose_direction(const State& u, const std::function<double()>& step_rate);
  std::string find_obstacle(const State& u) const;
  int depth_for(double dt) const;

  Workspace* work_;
  int azimuth_;
  Rings rings_;
  Fields speeds_;
  Values edges_;
  double cells_per_time_ = 0;  ///< of the fastest ring on any rank
  std::string reason_;         ///< for being off
};

}  // namespace lodestone::mhd::detail
