#include "particles/forecast.hpp"

namespace lodestone::mhd::detail {
namespace {

/// A change of the gas's velocity by more than this share of its sound speed is a sudden event, and
/// no forecast of the next step.
constexpr double sudden_share = 0.1;

/// Adds `share` of `count` fields to the momentum and the energy, from the component `first` on.
template <class Real>
void add_fields(const simd::Lattice& lattice, Values fields, int first, int count, double share,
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
  Values loading;
  double crowding;  ///< a third of the number of kinds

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
    const Pack energy = layout.has_energy() ? per_volume * site(deposited, 3) : Pack{};
    in_place.add_force(site, impulse, energy);
    const Pack suddenness =
        square_norm(impulse) / (sudden_share * sudden_share * flow.density * flow.internal_energy);
    // Stiff, dense kinds that followed each other's forecasts would swing ever further.
    const Pack load = loading ? crowding * site(loading, 0) : Pack{};
    const Pack doubt = suddenness * suddenness + (load * load) * (load * load);
    const Pack kept = doubt >= 0 ? 1 / (1 + doubt) : Pack{};
    each_axis([&](auto axis) { site.set(deposited, axis, kept * impulse[axis]); });
    if (layout.isothermal == 0) {
      site.set(deposited, 3, kept * energy);
    }
  }
};

}  // namespace

template <class Real>
DragForecast<Real>::DragForecast(Workspace& work, OrbitalAdvection<Real>& orbits,
                                 const std::string& kind)
    : work_(&work),
      orbits_(&orbits),
      name_(kind + " drag"),
      fields_(work.domain.make_fields("lodestone::mhd::drag_forecast",
                                      field_count(work.settings.layout))) {}

/// Stiff drag does not shrink with the step, so that of a short step is not stretched far.
template <class Real>
double DragForecast<Real>::stretch(double dt, const Tallies& tallies) const {
  const auto last = tallies.amounts.find(name_);
  return last == tallies.amounts.end() ? 0 : std::min(dt / last->second, 4.0);
}

/// With this share the stages, by their weights, hold half a step of drag.
template <class Real>
double DragForecast<Real>::first_stage_share() const {
  return work_->settings.stages.size() == 2 ? 1 : 1.5;
}

template <class Real>
double DragForecast<Real>::share_after_stages() const {
  return work_->settings.share_kept_of(0) * first_stage_share();
}

template <class Real>
void DragForecast<Real>::add_to_first_stage(const Stage<Real>& stage,
                                            const Tallies& tallies) const {
  add_fields(work_->geometry.lattice, fields_, 0, fields_.count(),
             first_stage_share() * stretch(stage.dt, tallies), stage.out);
}

template <class Real>
void DragForecast<Real>::add_share(double share, const State& u, double dt, const State& scratch,
                                   const Tallies& tallies) const {
  const simd::Lattice& lattice = work_->geometry.lattice;
  share *= stretch(dt, tallies);
  if (!*orbits_) {
    add_fields(lattice, fields_, 0, fields_.count(), share, u);
    return;
  }
  const Fields slid(reinterpret_cast<double*>(scratch.data(0)), 1, scratch.range());
  for (int field = 0; field < fields_.count(); ++field) {
    orbits_->slide_density(Fields(fields_.data(field), 1, fields_.range()), slid, dt);
    add_fields(lattice, slid, field, 1, share, u);
  }
}

template <class Real>
void DragForecast<Real>::apply_deposit(const State& u, double dt, Values loading, int kinds,
                                       Tallies& tallies) const {
  const simd::Lattice& lattice = work_->geometry.lattice;
  for_each_site("lodestone::mhd::feedback", lattice, lattice.places(),
                ApplyDeposit<Real>{work_->geometry, work_->settings.layout,
                                   stage_in_place(work_->settings.layout, u, 1), fields_,
                                   unit_arm(work_->settings.mesh), loading, kinds / 3.0});
  tallies.amounts[name_] = dt;
}

template <class Real>
void DragForecast<Real>::add_arrays(const Scalars& amounts, std::vector<OwnArray>& arrays) const {
  for (int field = 0; field < fields_.count() && amounts.contains(name_); ++field) {
    arrays.push_back(
        array_of_field(work_->domain, name_ + " " + std::to_string(field), fields_, field));
  }
}

template class DragForecast<float>;
template class DragForecast<double>;

}  // namespace lodestone::mhd::detail
