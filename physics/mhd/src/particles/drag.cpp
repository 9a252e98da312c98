#include "particles/drag.hpp"

#include "particles/forecast.hpp"

namespace lodestone::mhd::detail {
namespace {

/// 1 - exp(-x), without the round-off of that difference.
LODESTONE_INLINE Pack decayed_share(Pack x) {
  const Pack series = x * (1 - 0.5 * x * (1 - (1.0 / 3) * x * (1 - 0.25 * x * (1 - 0.2 * x))));
  return simd::any(x > 0.01)
             ? (x > 0.01 ? 1 - simd::exp(-simd::min(x, simd::splat<Pack>(700))) : series)
             : series;
}

/// Takes a point beyond a periodic end to its image in the mesh.
struct Wrap {
  Vec3 lower;
  Vec3 period;  ///< 0 along an axis with walls

  explicit Wrap(const Mesh& mesh) : lower(mesh.lower) {
    for (int axis = 0; axis < 3; ++axis) {
      period[axis] = mesh.periodic(axis) ? mesh.upper[axis] - mesh.lower[axis] : 0;
    }
  }

  LODESTONE_INLINE Vec3 operator()(Vec3 point) const {
    each_axis([&](auto axis) {
      const double offset = point[axis] - lower[axis];
      point[axis] += offset < 0 ? period[axis] : (offset > period[axis] ? -period[axis] : 0);
    });
    return point;
  }
};

template <class Real>
struct WeighDrag {
  Thermodynamics gas;
  Metric metric;
  Wrap wrap;
  simd::Lattice lattice;
  BasicFields<Real> before;
  BasicFields<Real> after;
  Moment now;
  double dt;
  DeviceRef<Dust> dust;
  Values density;
  DragFields fields;
  Values loading;

  /// `stiffness` is the step over the stopping time, and `ratio` the dust's density over the gas's.
  LODESTONE_INLINE void set_fields(const Site& site, const Flow<Pack>& flow, Pack stiffness,
                                   Pack ratio) const {
    const Pack x = (1 + ratio) * stiffness;
    const Pack per_share = 1 / decayed_share(x);
    const Pack lateness =
        x > 0.01 ? per_share - 1 / x : 0.5 + x * (1.0 / 12) * (1 - x * x * (1.0 / 60));
    const Triple<Pack> earlier =
        simd::reciprocal(site(before, state::density)) * site.vector(before, state::momentum);
    const Triple<Pack> velocity = earlier + lateness * (flow.velocity - earlier);
    each_axis([&](auto axis) { site.set(fields.gas, axis, velocity[axis]); });
    site.set(fields.gas, DragFields::slack, (1 + ratio) * per_share);
    site.set(fields.lateness, 0, lateness);
    if (loading) {
      site.set(loading, 0, ratio * decayed_share(stiffness));
    }
  }

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const Flow<Pack> flow = gas.flow(site, after);
    std::array<double, simd::width> stiffness{};
    std::array<double, simd::width> dust_density{};
    const auto position = [&](Index at) { return wrap(metric.position(inside_walls(metric, at))); };
    visit_cells(site, gas, flow, after, now, position, [&](const Cell& cell, int lane) {
      stiffness[lane] = dt / dust->stopping_time(cell);
      if (density) {
        dust_density[lane] =
            density[0][lattice.offset(inside_walls(metric, site.at() + along(0, lane)))];
      }
    });
    set_fields(site, flow, simd::clamp(simd::load(stiffness.data()), 1e-100, 1e100),
               simd::max(simd::load(dust_density.data()), Pack{}) * flow.volume);
    const Pack speed = simd::sqrt(square_norm(flow.velocity) + flow.internal_energy * flow.volume);
    return (site.within(lattice.places()) & (speed > 0)) ? speed : Pack{};
  }
};

struct DragGrain {
  ParticleGrid grid;
  ParticleView view;
  Kick kick;
  DragFields fields;
  double per_unit_arm;
  double slip_speed;

  LODESTONE_INLINE void feed_back(const Feedback::Sums& sums, const Cloud& cloud, Vec3 position,
                                  Vec3 impulse, Vec3 velocity) const {
    const double energy = dot(impulse, velocity);
    const double lever = kick.drift.arm(position) * per_unit_arm;
    const bool spherical = kick.drift.geometry == Geometry::spherical;
    const Vec3 given{impulse.x, (spherical ? 1 : lever) * impulse.y,
                     (spherical ? lever : 1) * impulse.z};
    sums.add(cloud, [&](int side) {
      return Feedback::Amounts{given.x, given.y, given.z, energy + side * slip_speed * impulse.y};
    });
  }

  /// The gas feels the grain if there are `sums`.
  template <class... Sums>
  LODESTONE_INLINE void operator()(int n, const Sums&... sums) const {
    const Cloud cloud(grid.lattice(), grid.locate(view.position(n)));
    const Phase now{view.position(n) - kick.drift.lead(view.position(n)), view.velocity(n)};
    const std::array<double, 4> gas = cloud.mean<DragFields::in_gas>(fields.gas);
    const double grip = 1 / gas[DragFields::slack];
    const double dt = 2 * kick.drift.half_dt;
    const double late = dt * fields.lateness[0][cloud.offset()];
    Vec3 gained;
    const Vec3 velocity =
        kick.turned(now, kick.pull(now.position, cloud), [&](int axis, double pull) {
          gained[axis] = grip * (gas[axis] - now.velocity[axis] - late * pull);
          return dt * pull + gained[axis];
        });
    (feed_back(sums, cloud, now.position, -view.value(particle_mass, n) * gained,
               0.5 * (now.velocity + velocity)),
     ...);
    const Phase last = kick.drift({now.position, velocity});
    view.set_position(n, last.position);
    view.set_velocity(n, last.velocity);
  }
};

}  // namespace

template <class Real>
double weigh_drag(const Workspace& work, const ParticleStep<Real>& step, DeviceRef<Dust> dust,
                  Values density, DragFields fields, Values loading) {
  const simd::Lattice& lattice = work.geometry.lattice;
  return simd::max_over_sites<double, Kokkos::LaunchBounds<128, 4>>(
      "lodestone::mhd::weigh_drag", lattice, lattice.places(Place::cell, {1, 1, 1}),
      WeighDrag<Real>{work.gas, work.geometry.metric, Wrap(work.settings.mesh), lattice,
                      step.before, step.after, work.sums.at(step.time + 0.5 * step.dt), step.dt,
                      dust, density, fields, loading});
}

void drag_grains(const Workspace& work, const ParticleGrid& grid, const Kick& kick,
                 DragFields fields, const Feedback* feedback, double slip_speed,
                 const Particles& grains) {
  constexpr const char* label = "lodestone::mhd::drag_grains";
  const DragGrain drag{grid,      grains.view(), kick, fields, 1 / unit_arm(work.settings.mesh),
                       slip_speed};
  if (feedback != nullptr) {
    feedback->collect<2>(label, grid, grains, drag);
  } else {
    for_each_particle<Kokkos::LaunchBounds<128, 4>>(label, grains.size(), drag);
  }
}

template double weigh_drag(const Workspace&, const ParticleStep<float>&, DeviceRef<Dust>, Values,
                           DragFields, Values);
template double weigh_drag(const Workspace&, const ParticleStep<double>&, DeviceRef<Dust>, Values,
                           DragFields, Values);

}  // namespace lodestone::mhd::detail
