#include "particles/tracers.hpp"

#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* tracer_label = "lodestone::mhd::tracers";

template <class From>
void copy_field(const simd::Lattice& lattice, const Range& places, const From& from, Values to) {
  for_each_site(
      tracer_label, lattice, places,
      KOKKOS_LAMBDA(const Site& site) { site.set(to, 0, site(from, 0)); });
}

}  // namespace

/// The mass that moves along one axis in one stage.
struct MassFlow {
  MeshGeometry geometry;
  int axis;
  Values flux;
  double span;
  Values before;
  Values after;

  /// One axis alone may take more than a cell holds, if the others bring it.
  LODESTONE_INLINE void operator()(const Site& site) const {
    const Pack density = site(before, 0);
    const Pack loss = geometry.outflow(axis, site.at(), site(flux, 0),
                                       site(flux, 0, geometry.lattice.step(axis)));
    site.set(after, 0, simd::max(density - span * loss, 1e-3 * density));
  }

  LODESTONE_INLINE double mass(Values density, Index at) const {
    const Index cell = inside_walls(geometry.metric, at);
    return density[0][geometry.lattice.offset(cell)] * geometry.metric.volume(cell);
  }

  /// The new coordinate along the axis of the tracer at `place`.
  LODESTONE_INLINE double moved(const Location& place) const {
    const Metric& metric = geometry.metric;
    const Index at = place.cell;
    const double own = mass(after, at);
    const double below = part_along(axis, place.within) * mass(before, at) +
                         span * flux[0][geometry.lattice.offset(at)] * metric.area(axis, at);
    const int steps = below < 0 ? -1 : (below > own ? 1 : 0);
    const Index cell = at + along(axis, steps);
    const double held = steps == 0 ? own : simd::max(mass(after, cell), 1e-3 * own);
    const double share = (below - (steps < 0 ? -held : steps * own)) / held;
    const auto face_of = [&](Index of) {
      return part_along(axis, metric.position(of, face(axis)));
    };
    return face_of(cell) + simd::clamp(share, 0, 1) * (face_of(cell + along(axis)) - face_of(cell));
  }
};

namespace {

void move_tracers(const ParticleGrid& grid, const MassFlow& flow, const Particles& tracers) {
  const ParticleView view = tracers.view();
  double* coordinates = view.columns.at(flow.axis);
  for_each_particle(
      tracer_label, tracers.size(),
      KOKKOS_LAMBDA(int n) { coordinates[n] = flow.moved(grid.locate(view.position(n))); });
}

void slide_tracers(const ParticleGrid& grid, const OrbitalSpeed& orbit, double dt,
                   const Particles& tracers) {
  const ParticleView view = tracers.view();
  double* azimuths = view.columns.at(orbit.azimuth());
  for_each_particle(
      tracer_label, tracers.size(), KOKKOS_LAMBDA(int n) {
        const Index cell = grid.locate(view.position(n)).cell;
        azimuths[n] +=
            dt * orbit.in_cell<double>(cell) / grid.metric().scale(orbit.azimuth(), cell);
      });
}

}  // namespace

template <class Real>
TracerFlow<Real>::TracerFlow(Workspace& work)
    : work_(&work),
      fluxes_(work.allocate(tracer_label, 3 * static_cast<int>(work.settings.stages.size()))),
      density_(work.domain.make_fields(tracer_label, 1)),
      next_density_(work.domain.make_fields(tracer_label, 1)) {
  for (int axis = 0; axis < 3; ++axis) {
    work.ask_for_mass_flux(axis);
  }
}

template <class Real>
double TracerFlow<Real>::bytes(const Settings& settings, const Block& block) {
  return bytes_of_fields(3 * static_cast<int>(settings.stages.size()) + 2 + settings.dimensions(),
                         block);
}

template <class Real>
void TracerFlow<Real>::record(std::size_t stage) {
  const simd::Lattice& lattice = work_->geometry.lattice;
  for (int axis = 0; axis < 3; ++axis) {
    if (lattice.active(axis)) {
      copy_field(lattice, lattice.places(face(axis)), work_->arrays.mass_fluxes[axis],
                 fluxes_.from(3 * static_cast<int>(stage) + axis));
    }
  }
}

/// The stages take the axes in opposite orders, which cancels the first error of taking them apart.
template <class Real>
void TracerFlow<Real>::advance(const ParticleGrid& grid, OrbitalAdvection<Real>& orbits,
                               const BasicFields<Real>& start, double time, double dt,
                               const std::vector<Particles*>& tracers) {
  const simd::Lattice& lattice = work_->geometry.lattice;
  const std::vector<RungeKuttaStage>& stages = work_->settings.stages;
  const auto move_all = [&](double now, const auto& move) {
    for (Particles* kind : tracers) {
      move(*kind);
      kind->settle(grid, work_->domain.communicator(), slide_at(*work_, now));
    }
    std::swap(density_, next_density_);
  };
  copy_field(lattice, lattice.places(), start, density_);
  for (std::size_t n = 0; n < stages.size(); ++n) {
    const double span = work_->settings.share_kept_of(n) * stages[n].weight * dt;
    for (const int axis : n % 2 == 0 ? std::array{0, 1, 2} : std::array{2, 1, 0}) {
      if (lattice.active(axis)) {
        const MassFlow flow{
            work_->geometry, axis,         fluxes_.from(3 * static_cast<int>(n) + axis), span,
            density_,        next_density_};
        for_each_site(tracer_label, lattice, lattice.places(), flow);
        work_->domain.exchange_ghosts(next_density_);
        move_all(time + stages[n].start * dt,
                 [&](const Particles& kind) { move_tracers(grid, flow, kind); });
      }
    }
    const double lag = ((n + 1 < stages.size() ? stages[n + 1].start : 1) - stages[n].start) * dt;
    if (orbits && lag != 0) {
      orbits.slide_density(density_, next_density_, lag);
      move_all(time, [&](const Particles& kind) {
        slide_tracers(grid, work_->geometry.orbit, lag, kind);
      });
    }
  }
}

template class TracerFlow<float>;
template class TracerFlow<double>;

}  // namespace lodestone::mhd::detail
