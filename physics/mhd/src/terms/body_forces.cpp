// The pull of the bodies on the gas, its pull on them, and their accretion. Each stage kicks the
// bodies by its share of the gas's pull, and they then drift to the time of the next.

#include "discs/cartesian_frame.hpp"
#include "lodestone/exact_sum.hpp"
#include "scheme/time_step.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* sums_label = "lodestone::mhd::body_sums";

/// Where one body takes gas, and how fast.
struct Sink {
  Separation separation;
  Vec3 position;
  double radius;
  double rate;

  KOKKOS_FUNCTION double rate_at(Vec3 point) const {
    const Vec3 way = separation(point, position);
    const double depth = simd::max(1 - dot(way, way) / (radius * radius), 0.0);
    return rate * depth * depth;
  }
};

/// A cell's pull on one body, over G.
template <class Real>
struct GasPull {
  CellFrames frames;
  Metric metric;
  BasicFields<Real> u;
  Sink sink;
  double softening;

  KOKKOS_FUNCTION std::array<double, 3> operator()(Index at) const {
    const Vec3 way = sink.separation(frames.at<double>(at).position(), sink.position);
    const Vec3 pull = -metric.volume(at) * u(state::density, at) * softened_pull(way, softening);
    return {pull.x, pull.y, pull.z};
  }
};

/// What a cell gives one body in unit time: one number for the mass, or three for the momentum.
template <class Real, int Count>
struct Accreted {
  CellFrames frames;
  Metric metric;
  BasicFields<Real> u;
  Sink sink;

  KOKKOS_FUNCTION std::array<double, Count> operator()(Index at) const {
    const CartesianFrame<double> frame = frames.at<double>(at);
    const double share = sink.rate_at(frame.position()) * metric.volume(at);
    if constexpr (Count == 1) {
      return {share * u(state::density, at)};
    } else {
      const Vec3 momentum =
          share * frame.to_cartesian({u(state::momentum, at), u(state::momentum + 1, at),
                                      u(state::momentum + 2, at)});
      return {momentum.x, momentum.y, momentum.z};
    }
  }
};

template <class Real>
struct PullGas {
  BodyAcceleration bodies;
  Stage<Real> stage;

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Triple<Pack> acceleration = bodies(site.at());
    stage.add_force(site, site(stage.in, state::density) * acceleration,
                    dot(acceleration, site.vector(stage.in, state::momentum)));
  }
};

/// The gas leaves with its momentum, heat and scalars. The field stays.
template <class Real>
void drain(const Workspace& work, const CellFrames& frames, const Sink& sink,
           const Stage<Real>& stage) {
  const Layout layout = work.settings.layout;
  for_each(
      "lodestone::mhd::accretion", work.geometry.lattice.places(), KOKKOS_LAMBDA(Index at) {
        const double share = stage.span() * sink.rate_at(frames.at<double>(at).position());
        for (int field = 0; field < layout.count() && share > 0; ++field) {
          double held = stage.in(field, at);
          if (layout.is_energy(field) && layout.magnetic) {
            held -= 0.5 * square_norm(centre_field(stage.in, stage.in.offset(at), layout));
          }
          if (!layout.is_face(field)) {
            stage.out(field, at) -= static_cast<Real>(share * held);
          }
        }
      });
}

struct EvenRate {
  double rate;
  LODESTONE_INLINE Pack operator()(const Site& /*site*/) const { return simd::splat<Pack>(rate); }
};

template <class Real>
class BodyForces final : public Term<Real> {
  using State = BasicFields<Real>;

  struct Inflow {
    double mass = 0;
    Vec3 momentum;
  };
  /// Apart, since their units differ and each rounds on one scale.
  struct Sums {
    ExactSum<3> pull;
    ExactSum<1> mass;
    ExactSum<3> momentum;
  };

 public:
  explicit BodyForces(Workspace& work)
      : work_(&work),
        settings_(&work.settings.bodies),
        frames_(work.domain),
        system_(work.settings, {}, 0),
        sums_(settings_->bodies.size() + 1) {}

  static bool is_chosen(const Settings& settings) {
    return !settings.bodies.bodies.empty() || settings.bodies.indirect;
  }
  static double bytes(const Settings& /*settings*/, const Block& /*block*/) { return 0; }

  const char* name() const override { return "a body"; }

  void prepare(const State& /*u*/, double time, Tallies& tallies) override {
    system_ = BodySystem(work_->settings, tallies.amounts, time);
  }

  /// Gas that does not attract itself does not feel its own pull on the star either.
  void before_sweep(const Stage<Real>& stage) override {
    const bool felt = work_->settings.self_gravity.acts() ||
                      std::ranges::any_of(settings_->bodies, &Body::feels_gas);
    star_acceleration_ =
        settings_->indirect && felt ? acceleration_by_gas(stage.in, system_.size()) : Vec3{};
    BodyPull pull = system_.pull();
    if (work_->settings.self_gravity.acts()) {
      pull.indirect = pull.indirect - star_acceleration_;
    }
    work_->plane_terms.bodies = {frames_, pull};
  }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    const simd::Lattice& lattice = work_->geometry.lattice;
    if (const auto& bodies = work_->plane_terms.bodies;
        bodies && !work_->sweeps_plane_terms(stage)) {
      for_each_site("lodestone::mhd::bodies", lattice, lattice.places(),
                    PullGas<Real>{*bodies, stage});
    }
    for (int n = 0; n < system_.size(); ++n) {
      if (settings_->bodies[n].accretion_rate > 0) {
        drain(*work_, frames_, sink_of(n), stage);
      }
    }
  }

  void accept(const Stage<Real>& stage, double share, double later, Tallies& tallies) override {
    const double span = share * stage.span();
    for (int n = 0; const Body& body : settings_->bodies) {
      if (body.feels_gas || body.accretion_rate > 0) {
        const Inflow gas = inflow(stage.in, n);
        BodyState& state = system_[n];
        state.accreted += span * gas.mass;
        const double mass = system_.mass(n);
        const Vec3 drag = mass > 0 ? 1 / mass * (gas.momentum - gas.mass * state.velocity) : Vec3{};
        if (body.feels_gas) {
          const Vec3 acceleration = acceleration_by_gas(stage.in, n) + drag - star_acceleration_;
          state.velocity = state.velocity + span * acceleration;
        }
      }
      ++n;
    }
    system_.drift_to(later);
    system_.store(tallies.amounts);
  }

  /// Gas must not fall through a cell in a step, nor a body pass its own softened core.
  double step_rate(const State& /*u*/, double /*time*/, Values each_cell) const override {
    constexpr double steepest_pull =
        0.385;  // of a Plummer sphere, in GM over the softening squared
    double rate = 0;
    for (int n = 0; n < system_.size(); ++n) {
      const Body& body = settings_->bodies[n];
      const double width = work_->settings.finest_width_at(system_[n].position);
      const double core = std::max(body.softening, 0.5 * width);
      const double pull = steepest_pull * settings_->constant * system_.mass(n) / (core * core);
      const double direction = work_->orbit_direction;
      const Vec3 ring = direction != 0 ? system_.circular_velocity(n, direction) : Vec3{};
      const Vec3 passing = system_[n].velocity - ring;
      rate = std::max({rate, std::sqrt(pull / width) / work_->settings.cfl,
                       2 * std::sqrt(dot(passing, passing)) / core, 4 * body.accretion_rate});
    }
    return each_cell ? highest_rate(work_->geometry.lattice, each_cell, EvenRate{rate}) : rate;
  }

  std::vector<Diagnostic> columns(const State& u) override {
    std::vector<Diagnostic> columns;
    for (int n = 0; n < system_.size(); ++n) {
      const auto add = [&](const std::string& name, double value) {
        columns.push_back({settings_->bodies[n].name + "_" + name, value, Reduction::max});
      };
      const auto add_vector = [&](const std::string& name, Vec3 v) {
        each_axis([&](auto axis) { add(name + "xyz"[axis], v[axis]); });
      };
      const Vec3 force = system_.mass(n) * acceleration_by_gas(u, n);
      add("mass", system_.mass(n));
      add_vector("", system_[n].position);
      add_vector("velocity_", system_[n].velocity);
      add_vector("force_", force);
      add("torque", cross(system_[n].position, force).z);
    }
    return columns;
  }

 private:
  Sink sink_of(int n) const {
    const Body& body = settings_->bodies[n];
    return {Separation(work_->settings), system_[n].position, body.accretion_radius,
            body.accretion_rate};
  }

  /// A mesh that ends at the midplane stands for both halves of a disc.
  double copies() const { return work_->settings.ends_at_midplane() ? 2 : 1; }
  Vec3 of_whole_disc(const std::array<double, 3>& sum) const {
    return copies() * Vec3{sum[0], sum[1], work_->settings.ends_at_midplane() ? 0 : sum[2]};
  }

  /// Collective. The star comes after the bodies.
  Vec3 acceleration_by_gas(const State& u, int n) {
    const bool is_star = n == system_.size();
    const Sink sink = is_star ? Sink{Separation(work_->settings), {}, 1, 0} : sink_of(n);
    const GasPull<Real> pull{frames_, work_->geometry.metric, u, sink,
                             is_star ? 1e-100 : settings_->bodies[n].softening};
    return settings_->constant * of_whole_disc(sums_[n].pull(sums_label, work_->domain, pull));
  }

  /// Collective.
  Inflow inflow(const State& u, int n) {
    if (settings_->bodies[n].accretion_rate == 0) {
      return {};
    }
    const Accreted<Real, 1> mass{frames_, work_->geometry.metric, u, sink_of(n)};
    const Accreted<Real, 3> momentum{frames_, work_->geometry.metric, u, sink_of(n)};
    return {copies() * sums_[n].mass(sums_label, work_->domain, mass)[0],
            of_whole_disc(sums_[n].momentum(sums_label, work_->domain, momentum))};
  }

  Workspace* work_;
  const BodySettings* settings_;
  CellFrames frames_;
  BodySystem system_;       ///< at the time of the prepared state
  Vec3 star_acceleration_;  ///< by the gas
  std::vector<Sums> sums_;
};

}  // namespace

TermKind bodies_term() { return TermKind::of<BodyForces>(); }

}  // namespace lodestone::mhd::detail
