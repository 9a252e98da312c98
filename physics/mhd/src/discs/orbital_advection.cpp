#include "discs/orbital_advection.hpp"

#include "boundaries/walls.hpp"
#include "discs/ring_shift.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

const std::string direction_tally = "orbital_advection";
/// No ring slides by more cells in a step, which bounds the messages.
constexpr double longest_slide = 28;
/// The steps must grow by this factor to pay for the slides.
constexpr double least_gain = 1.3;

Range ring_range(const Block& block, int azimuth) { return block.allocated().with(azimuth, 0, 1); }

void tabulate_speeds(const Workspace& work, const CircularOrbit& orbit, const Fields& speeds) {
  const AxisTable centres = source_centres(work.settings, work.domain);
  const Range stored = work.domain.block().with_ghosts();
  for_each(
      "lodestone::mhd::orbital_speeds", speeds.range(),
      KOKKOS_LAMBDA(Index at) { speeds(0, at) = orbit(centres(stored.nearest(at))); });
  Kokkos::fence();
}

/// On this rank, of the cells and the faces in its rings.
double most_cells_per_time(const MeshGeometry& geometry) {
  const int azimuth = geometry.orbit.azimuth();
  const Range rings = geometry.lattice.places().with(azimuth, 0, 1);
  return max_over(
      "lodestone::mhd::orbital_speeds", rings, KOKKOS_LAMBDA(Index at) {
        double most =
            simd::abs(geometry.orbit.in_cell<double>(at) * geometry.metric.per_length(azimuth, at));
        for (int axis = 0; axis < 3; ++axis) {
          for (int side = 0; side < 2 && geometry.lattice.active(axis); ++side) {
            const Index place = at + along(axis, side);
            most =
                simd::max(most, simd::abs(geometry.orbit.on_face<double>(axis, place) *
                                          geometry.metric.per_length(azimuth, place, face(axis))));
          }
        }
        return most;
      });
}

/// On this rank.
bool potential_varies_along(const Workspace& work, int azimuth) {
  const ExternalPotential potential = work.settings.gravity.external().steady_part();
  const Metric metric = work.geometry.metric;
  const double first = work.settings.mesh.lower[azimuth];
  return max_over(
             "lodestone::mhd::potential", work.geometry.lattice.places(), KOKKOS_LAMBDA(Index at) {
               Vec3 position = metric.position(at);
               const double own = potential(position);
               position[azimuth] = first;
               const double scale =
                   simd::abs(own) + simd::abs(potential(metric.position(at + along(0))));
               return simd::abs(own - potential(position)) - 1e-12 * scale;
             }) > 0;
}

/// On this rank. A conducting wall ties such a field to itself, so the field cannot slide.
template <class Real>
bool field_threads_conductor(const Workspace& work, const BasicFields<Real>& u) {
  const Range cells = work.geometry.lattice.places();
  const int faces = work.settings.layout.face_field();
  bool threads = false;
  for (const Wall& wall : work.domain.walls()) {
    const bool own = wall.face == wall.side * cells.end[wall.axis];
    if (own && work.settings.wall_kind(wall.axis, wall.side) == WallKind::reflecting) {
      const int axis = wall.axis;
      threads |= max_over(
                     "lodestone::mhd::wall_field",
                     cells.with(axis, wall.face, wall.face + 1).in_blocks_of(wall.ghosts),
                     KOKKOS_LAMBDA(Index at) {
                       const auto size = [&](int component) {
                         return simd::abs(static_cast<double>(u(faces + component, at)));
                       };
                       return size(axis) - 1e-10 * (size(0) + size(1) + size(2));
                     }) > 0;
    }
  }
  return threads;
}

}  // namespace

CircularOrbit::CircularOrbit(const Settings& settings, double sense)
    : potential(settings.gravity.external().steady_part()),
      geometry(settings.mesh.geometry),
      rotation(settings.frame.rotation),
      shear(settings.frame.shear),
      step(settings.difference_step()),
      direction(sense) {}

template <class Real>
OrbitalAdvection<Real>::OrbitalAdvection(Workspace& work)
    : work_(&work),
      azimuth_(azimuth_axis(work.settings.mesh.geometry)),
      rings_(work.domain, azimuth_),
      reason_(work.settings.orbits.obstacle) {
  if (work.settings.orbits.is_possible()) {
    speeds_ =
        Fields("lodestone::mhd::orbital_speeds", 1, ring_range(work.domain.block(), azimuth_));
    edges_ = work.allocate("lodestone::mhd::sliding_emfs", work.settings.layout.magnetic ? 3 : 0);
  }
}

template <class Real>
double OrbitalAdvection<Real>::bytes(const Settings& settings, const Block& block) {
  constexpr int usual_depth = 12;
  return settings.orbits.is_possible()
             ? bytes_of_fields(settings.layout.magnetic ? 3 : 0, block) +
                   Rings::bytes(block, azimuth_axis(settings.mesh.geometry),
                                settings.layout.count(), usual_depth)
             : 0;
}

template <class Real>
std::string OrbitalAdvection<Real>::remark() const {
  if (!work_->settings.orbits.has_orbits) {
    return "";
  }
  return *this ? "orbital advection is on" : "orbital advection is off, since " + reason_;
}

template <class Real>
void OrbitalAdvection<Real>::set_direction(double direction) {
  work_->orbit_direction = direction;
  cells_per_time_ = 0;
  work_->geometry.orbit = direction != 0 ? OrbitalSpeed(speeds_, azimuth_) : OrbitalSpeed();
  if (direction != 0) {
    tabulate_speeds(*work_, CircularOrbit(work_->settings, direction), speeds_);
    cells_per_time_ =
        work_->domain.communicator().reduce(most_cells_per_time(work_->geometry), Reduction::max);
  }
  work_->boundaries.set_orbit(work_->geometry.orbit);
}

template <class Real>
std::string OrbitalAdvection<Real>::find_obstacle(const State& u) const {
  const Settings& settings = work_->settings;
  std::string found;
  if (settings.layout.magnetic && field_threads_conductor(*work_, u)) {
    found = "the field threads a reflecting wall";
  }
  found = work_->domain.communicator().first_nonempty(found);
  if (!Rings::are_whole(work_->domain, azimuth_)) {
    found = "the levels of refinement are not whole rings";
  }
  if (settings.orbits.forced && !found.empty()) {
    settings.orbits.keys->reject("orbital_advection",
                                 "it cannot be used, since " + found + "; leave it out");
  }
  if (!settings.orbits.forced && found.empty()) {
    found = work_->domain.communicator().first_nonempty(
        potential_varies_along(*work_, azimuth_) ? "a potential varies along the azimuth" : "");
  }
  return found;
}

template <class Real>
double OrbitalAdvection<Real>::choose_direction(const State& u,
                                                const std::function<double()>& step_rate) {
  if (reason_ = find_obstacle(u); !reason_.empty()) {
    return 0;
  }
  const auto rate_in = [&](double direction) {
    set_direction(direction);
    return step_rate();
  };
  const double without = rate_in(0);
  const double forwards = rate_in(1);
  const double backwards = work_->settings.mesh.curved() ? rate_in(-1) : forwards;
  reason_ = "it would not lengthen the steps enough";
  const bool pays = least_gain * std::min(forwards, backwards) <= without;
  return pays || work_->settings.orbits.forced ? (backwards < forwards ? -1 : 1) : 0;
}

template <class Real>
void OrbitalAdvection<Real>::adopt(const State& u, const std::function<double()>& step_rate,
                                   Tallies& tallies) {
  const OrbitSettings& settings = work_->settings.orbits;
  if (!settings.is_possible()) {
    tallies.amounts.erase(direction_tally);
    return;
  }
  const auto known = tallies.amounts.find(direction_tally);
  if (known == tallies.amounts.end() || (settings.forced && known->second == 0)) {
    set_direction(tallies.amounts[direction_tally] = choose_direction(u, step_rate));
    return;
  }
  // The state is the same with it or without, so a mesh that adapts can go on either way.
  const bool whole = Rings::are_whole(work_->domain, azimuth_);
  if (reason_.empty()) {
    reason_ = whole ? "it was at the start" : "the levels of refinement are not whole rings";
  }
  if (const double wanted = whole ? known->second : 0; wanted != direction()) {
    set_direction(wanted);
  }
}

template <class Real>
double OrbitalAdvection<Real>::step_rate() const {
  return cells_per_time_ / longest_slide;
}

template <class Real>
int OrbitalAdvection<Real>::depth_for(double dt) const {
  return static_cast<int>(std::abs(dt) * cells_per_time_ * (1 + 1e-12)) + shift_stencil;
}

template <class Real>
void OrbitalAdvection<Real>::slide(const State& from, const State& to, double dt) {
  const RingFields<Real> rings = rings_.widen(from, from.count(), depth_for(dt));
  slide_cells(*work_, rings, to, dt);
  if (edges_) {
    find_sliding_emfs(*work_, rings, edges_, dt);
    work_->levels.match_edges(edges_);
    slide_faces(*work_, from, to, edges_);
    work_->boundaries.axis().set_faces(to);
  }
}

template <class Real>
void OrbitalAdvection<Real>::slide_density(const Fields& from, const Fields& to, double dt) {
  slide_cells(*work_, rings_.widen(from, 1, depth_for(dt)), to, dt);
}

template class OrbitalAdvection<float>;
template class OrbitalAdvection<double>;

}  // namespace lodestone::mhd::detail
