#pragma once

#include "lodestone/solver.hpp"
#include "scheme/geometry.hpp"
#include "scheme/thermodynamics.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

class Workspace;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr const char* time_step_label = "lodestone::mhd::time_step";

/// Cells that the fastest wave crosses in unit time along any one axis, or `sum_weight` times the
/// sum over the axes if that is more. It is infinite if the cell is not physical.
template <class Real>
LODESTONE_INLINE Real crossing_rate(const Flow<Real>& flow, Real stiffness,
                                    const Triple<Real>& per_length, double sum_weight,
                                    bool magnetic = true) {
  const Triple<Real>& b = flow.field;
  const Triple<Real> squares{b.x * b.x, b.y * b.y, b.z * b.z};
  const Real sound = magnetic ? Real{} : simd::sqrt(flow.volume * stiffness);
  Real rate{};
  Real all_axes{};
  Real sum{};  // keeps a NaN, which max would drop
  LODESTONE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real across = squares[(axis + 1) % 3] + squares[(axis + 2) % 3];
    const Real speed =
        simd::abs(flow.velocity[axis]) +
        (magnetic ? simd::sqrt(0.5F * flow.volume * fast_modulus(stiffness, squares[axis], across))
                  : sound);
    const Real own = speed * per_length[axis];
    rate = simd::max(rate, own);
    all_axes += own;
    sum += speed;
  }
  rate = simd::max(rate, simd::splat<Real>(sum_weight) * all_axes);
  const Real unsound = simd::splat<Real>(infinity);
  return (flow.physical() & (stiffness > 0) & (sum + flow.density < unsound)) ? rate : unsound;
}

/// With this weight the sum limits a step just where `time.cfl` alone would make it unstable.
inline double sum_weight(const Settings& settings) {
  return settings.cfl / settings.stable_courant_sum();
}

/// The `crossing_rate` of the cells of a site.
struct WaveRate {
  MeshGeometry geometry;
  Thermodynamics gas;
  double sum_weight;

  template <class Place, class Stored>
  LODESTONE_INLINE auto operator()(const Place& site, const BasicFields<Stored>& u) const {
    using Number = typename Place::Pack;
    Triple<Number> per_length;
    each_axis([&](auto axis) { per_length[axis] = geometry.per_length<Number>(axis, site.at()); });
    Flow<Number> flow = gas.flow(site, u);
    flow.velocity = geometry.orbit.relative(flow.velocity, site.at());
    return crossing_rate(flow, gas.stiffness(site, flow), per_length, sum_weight,
                         gas.layout.magnetic);
  }
};

/// The same, but infinite if a scalar is not finite or the alarm is set.
template <class Real>
struct CheckedWaveRate {
  WaveRate waves;
  BasicFields<Real> u;
  const int* alarm;

  CheckedWaveRate(const Workspace& work, const BasicFields<Real>& state, const int* flag);

  template <class Place>
  LODESTONE_INLINE auto operator()(const Place& site) const {
    using Number = typename Place::Pack;
    Number faulty = simd::splat<Number>(*alarm);
    const Number rate = waves(site, u);
    for (int field = waves.gas.layout.first_scalar(); field < u.count(); ++field) {
      faulty += 0 * site(u, field);  // NaN unless the scalar is finite
    }
    return faulty == 0 ? rate : simd::splat<Number>(infinity);
  }
};

/// For rates that wait on memory. Left alone, the compiler takes registers for half as many
/// threads.
using ManyThreads = Kokkos::LaunchBounds<256, 4>;

template <class Rate>
struct RecordedRate {
  Rate rate;
  Values each_cell;

  template <class Place>
  LODESTONE_INLINE typename Place::Pack operator()(const Place& site) const {
    const typename Place::Pack value = rate(site);
    if (each_cell) {
      site.set(each_cell, 0, value);
    }
    return value;
  }
};

/// The highest of `rate(site)` over this rank's cells. Unless `each_cell` is empty, it gets them
/// all.
template <class Real = double, class... Properties, class Rate>
double highest_rate(const simd::Lattice& lattice, Values each_cell, const Rate& rate) {
  return simd::max_over_sites<Real, Properties...>(time_step_label, lattice, lattice.places(),
                                                   RecordedRate<Rate>{rate, each_cell});
}

/// The highest `crossing_rate` on this rank; infinite if a cell is not sound, or `alarm` is set.
template <class Real>
double highest_wave_rate(const Workspace& work, const BasicFields<Real>& u, const int* alarm,
                         Values each_cell = {});

}  // namespace lodestone::mhd::detail
