#include "discs/bodies.hpp"

#include "problems/problems.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The angle of the fastest orbit that one substep of the fourth-order method covers.
constexpr double substep_angle = 0.01;

double length_of(Vec3 v) { return std::sqrt(dot(v, v)); }

/// Calls `visit(name, number)` for each number of a state.
template <class State, class Visit>
void each_number(const std::string& body, State& state, const Visit& visit) {
  for (int axis = 0; axis < 3; ++axis) {
    visit("body_" + body + "_" + "xyz"[axis], state.position[axis]);
    visit("body_" + body + "_velocity_" + "xyz"[axis], state.velocity[axis]);
  }
  visit("body_" + body + "_accreted", state.accreted);
}

/// The star's acceleration by a unit of mass, if the mesh follows the star.
Vec3 pull_per_mass(const BodySettings& settings, Vec3 position) {
  return settings.indirect ? settings.constant * softened_pull(position, 1e-100) : Vec3{};
}

}  // namespace

double Body::mass_at(double time) const {
  return time >= growth_time ? mass
                             : mass * std::pow(std::sin(0.25 * two_pi * time / growth_time), 2);
}

Separation::Separation(const Settings& settings) : counted{1, 1, 1} {
  const Mesh& mesh = settings.mesh;
  for (int axis = mesh.curved() ? 2 : 0; axis < 3 && mesh.geometry != Geometry::spherical; ++axis) {
    counted[axis] = mesh.active(axis) ? 1 : 0;
    period[axis] = mesh.periodic(axis) ? mesh.upper[axis] - mesh.lower[axis] : 0;
  }
}

BodySystem::BodySystem(const Settings& settings, const Scalars& amounts, double time)
    : settings_(&settings), separation_(settings), time_(time) {
  for (const Body& body : settings.bodies.bodies) {
    each_number(body.name, states_.emplace_back(body.start),
                [&](const std::string& name, double& number) {
                  const auto found = amounts.find(name);
                  number = found == amounts.end() ? number : found->second;
                });
  }
}

void BodySystem::store(Scalars& amounts) const {
  for (int n = 0; n < size(); ++n) {
    each_number(settings_->bodies.bodies[n].name, states_[n],
                [&](const std::string& name, double number) { amounts[name] = number; });
  }
}

double BodySystem::mass(int n) const {
  return settings_->bodies.bodies[n].mass_at(time_) + states_[n].accreted;
}

Vec3 BodySystem::pull_on_star(int n) const {
  return mass(n) * pull_per_mass(settings_->bodies, states_[n].position);
}

BodyPull BodySystem::pull() const {
  BodyPull pull{.separation = separation_, .count = size()};
  for (int n = 0; n < size(); ++n) {
    pull.masses.at(n) = {states_[n].position, settings_->bodies.constant * mass(n),
                         settings_->bodies.bodies[n].softening};
    pull.indirect = pull.indirect - pull_on_star(n);
  }
  return pull;
}

Vec3 BodySystem::acceleration(int n) const {
  const std::vector<Body>& bodies = settings_->bodies.bodies;
  const Vec3 r = states_[n].position;
  const double spin = settings_->gravity.spin;
  // Its own orbit is that of its full mass from the start, so that growing does not change it.
  Vec3 sum = Vec3{(spin * spin - 2 * settings_->frame.tide()) * r.x, spin * spin * r.y, 0} -
             (bodies[n].mass + states_[n].accreted) * pull_per_mass(settings_->bodies, r);
  for (const DevicePtr<Potential>& potential : settings_->gravity.potentials) {
    sum = sum + potential.host().pull(r, time_, settings_->difference_step());
  }
  for (int other = 0; other < size() && bodies[n].feels_bodies; ++other) {
    if (other != n) {
      sum = sum - pull_on_star(other) +
            settings_->bodies.constant * mass(other) *
                softened_pull(separation_(r, states_[other].position),
                              settings_->bodies.mutual_softening);
    }
  }
  return sum;
}

Vec3 BodySystem::circular_velocity(int n, double direction) const {
  const FrameSettings& frame = settings_->frame;
  const Vec3 r = states_[n].position;
  const double square = r.x * r.x + r.y * r.y;
  if (frame.shear != 0 || square == 0) {
    return {0, -frame.shear * frame.rotation * r.x, 0};
  }
  const double inwards =
      frame.rotation * frame.rotation - dot(acceleration(n), {r.x, r.y, 0}) / square;
  return (direction * std::sqrt(std::max(inwards, 0.0)) - frame.rotation) * Vec3{-r.y, r.x, 0};
}

double BodySystem::fastest_frequency() const {
  const BodySettings& all = settings_->bodies;
  double fastest = 2 * std::abs(settings_->frame.rotation);
  for (int n = 0; n < size(); ++n) {
    const double radius = std::max(length_of(states_[n].position), all.bodies[n].softening);
    fastest = std::max({fastest, std::sqrt(length_of(acceleration(n)) / radius),
                        length_of(states_[n].velocity) / radius});
    for (int other = 0; other < size() && all.bodies[n].feels_bodies; ++other) {
      const double gap =
          std::hypot(length_of(separation_(states_[n].position, states_[other].position)),
                     all.mutual_softening);
      const double speed = length_of(states_[n].velocity - states_[other].velocity) +
                           std::sqrt(all.constant * (mass(n) + mass(other)) / gap);
      fastest = other == n ? fastest : std::max(fastest, speed / gap);
    }
  }
  return fastest;
}

/// The classical Runge-Kutta method.
void BodySystem::take_substep(double dt) {
  const BodySystem start = *this;
  std::vector<BodyState> result = states_;
  const double twice_rotation = 2 * settings_->frame.rotation;
  for (const auto& [weight, next] :
       {std::pair{1.0 / 6, 0.5}, {1.0 / 3, 0.5}, {1.0 / 3, 1.0}, {1.0 / 6, 1.0}}) {
    const BodySystem now = *this;
    for (int n = 0; n < size(); ++n) {
      const Vec3 v = now[n].velocity;
      const Vec3 a = now.acceleration(n) + twice_rotation * Vec3{v.y, -v.x, 0};
      result[n].position = result[n].position + weight * dt * v;
      result[n].velocity = result[n].velocity + weight * dt * a;
      states_[n].position = start[n].position + next * dt * v;
      states_[n].velocity = start[n].velocity + next * dt * a;
    }
    time_ = start.time_ + next * dt;
  }
  states_ = std::move(result);
}

void BodySystem::wrap() {
  for (BodyState& state : states_) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const double period = separation_.period[axis] * separation_.counted[axis]; period > 0) {
        state.position[axis] -=
            period * std::floor((state.position[axis] - settings_->mesh.lower[axis]) / period);
      }
    }
  }
}

void BodySystem::drift_to(double time) {
  for (bool arrived = time == time_; !arrived;) {
    const double rest = time - time_;
    const double substeps = std::ceil(std::abs(rest) * fastest_frequency() / substep_angle);
    arrived = !(substeps > 1) || time_ + rest / substeps == time_;
    take_substep(arrived ? rest : rest / substeps);
    wrap();
  }
  time_ = time;
}

}  // namespace lodestone::mhd::detail
