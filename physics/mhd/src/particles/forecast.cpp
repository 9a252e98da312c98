#include "particles/forecast.hpp"

namespace lodestone::mhd::detail {
namespace {

const std::string forecast_tally = "drag forecast step";

/// A change of the gas's velocity by more than this share of its sound speed is a sudden event, and
/// no forecast of the next step.
constexpr double sudden_share = 0.1;

/// Adds `share` of `count` fields to the momentum and the energy, from the component `first` on.
template <class Real>
void add_share(const simd::Lattice& lattice, Values fields, int first, int count, double share,
               const BasicFields<Real>& u) {
  for_each_site(
      "lodestone::mhd::drag_forecast", lattice, lattice.places(), KOKKOS_LAMBDA(const Site& site) {
        std::array<Pack, 4> sums{};
        each_from<0, 4>([&](int n) {
          sums[n] =
              n < count ? site(u, state::momentum + first + n) + share * site(fields, n) : Pack{};
        });
        each_from<0, 4>([&](int n) {
          if (n < count) {
            site.set(u, state::momentum + first + n, sums[n]);
          }
        });
      });
}

template <class Real>
struct ApplyDeposit {
  MeshGeometry geometry;
  Layout layout;
  Stage<Real> in_place;
  Values deposited;
  double unit;

  LODESTONE_INLINE Triple<Pack> impulse_at(const Site& site, Pack per_volume) const {
    const Metric& metric = geometry.metric;
    Triple<Pack> impulse = per_volume * site.vector(deposited, 0);
    if (metric.geometry() == Geometry::spherical) {
      impulse.z *= unit / geometry.lever_arm.of<Pack>(metric, 2, site.at());
    } else if (metric.curved()) {
      impulse.y *= unit / geometry.lever_arm.of<Pack>(metric, 1, site.at());
    }
    return impulse;
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Flow<Pack> flow = flow_at<Pack>(in_place.out, site.offset(), layout);
    const Pack per_volume = 1 / geometry.metric.volume<Pack>(site.at());
    const Triple<Pack> impulse = impulse_at(site, per_volume);
    const Pack work = dot(impulse, flow.velocity) + 0.5 * flow.volume * square_norm(impulse);
    const Pack energy = layout.isothermal > 0 ? work : per_volume * site(deposited, 3);
    in_place.add_force(site, impulse, energy);
    const Pack suddenness =
        square_norm(impulse) / (sudden_share * sudden_share * flow.density * flow.internal_energy);
    const Pack kept = suddenness >= 0 ? 1 / (1 + suddenness * suddenness) : Pack{};
    each_axis([&](auto axis) { site.set(deposited, axis, kept * impulse[axis]); });
    if (layout.isothermal == 0) {
      site.set(deposited, 3, kept * energy);
    }
  }
};

}  // namespace

template <class Real>
DragForecast<Real>::DragForecast(Workspace& work)
    : work_(&work),
      fields_(work.domain.make_fields("lodestone::mhd::drag_forecast",
                                      field_count(work.settings.layout))) {}

/// With this multiple the stages, by their weights, hold half a step of drag. Stiff drag does not
/// shrink with the step, so that of a short step is not stretched far.
template <class Real>
double DragForecast<Real>::first_share(double dt, const Tallies& tallies) const {
  const auto last = tallies.amounts.find(forecast_tally);
  const double stretch = last == tallies.amounts.end() ? 0 : std::min(dt / last->second, 4.0);
  return (work_->settings.stages.size() == 2 ? 1 : 1.5) * stretch;
}

template <class Real>
void DragForecast<Real>::add(const Stage<Real>& stage, const Tallies& tallies) const {
  add_share(work_->geometry.lattice, fields_, 0, fields_.count(), first_share(stage.dt, tallies),
            stage.out);
}

template <class Real>
void DragForecast<Real>::take_out(const State& u, double dt, OrbitalAdvection<Real>& orbits,
                                  const State& scratch, const Tallies& tallies) const {
  const simd::Lattice& lattice = work_->geometry.lattice;
  const double share = -work_->settings.share_kept_of(0) * first_share(dt, tallies);
  if (!orbits) {
    add_share(lattice, fields_, 0, fields_.count(), share, u);
    return;
  }
  const Fields slid(reinterpret_cast<double*>(scratch.data(0)), 1, scratch.range());
  for (int field = 0; field < fields_.count(); ++field) {
    orbits.slide_density(Fields(fields_.data(field), 1, fields_.range()), slid, dt);
    add_share(lattice, slid, field, 1, share, u);
  }
}

template <class Real>
void DragForecast<Real>::apply_deposit(const State& u, double dt, Tallies& tallies) const {
  const simd::Lattice& lattice = work_->geometry.lattice;
  for_each_site("lodestone::mhd::feedback", lattice, lattice.places(),
                ApplyDeposit<Real>{work_->geometry,
                                   work_->settings.layout,
                                   {u, u, u, 1, 1, 0},
                                   fields_,
                                   unit_arm(work_->settings.mesh)});
  tallies.amounts[forecast_tally] = dt;
}

template <class Real>
std::vector<OwnArray> DragForecast<Real>::arrays(const Scalars& amounts) const {
  std::vector<OwnArray> all;
  for (int field = 0; field < fields_.count() && amounts.contains(forecast_tally); ++field) {
    all.push_back(
        array_of_field(work_->domain, "drag forecast " + std::to_string(field), fields_, field));
  }
  return all;
}

template class DragForecast<float>;
template class DragForecast<double>;

}  // namespace lodestone::mhd::detail
