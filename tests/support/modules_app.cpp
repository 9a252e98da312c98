// lodestone-mhd with the modules that the whole-program tests need.

#include <cmath>
#include <lodestone/mhd.hpp>
#include <numbers>

namespace test {

using namespace lodestone;

/// The ideal gas, but only through virtual calls. With `stiffening` it is the stiffened gas, which
/// moves like an ideal gas whose pressure is higher by that much.
class OpaqueGas : public eos::EquationOfState {
 public:
  explicit OpaqueGas(const Section& keys)
      : gamma_(keys.get("gamma", 5.0 / 3)), stiffening_(keys.get("stiffening", 0.0)) {}

  KOKKOS_FUNCTION double pressure(double /*density*/, double energy) const override {
    return (gamma_ - 1) * energy - gamma_ * stiffening_;
  }
  KOKKOS_FUNCTION double internal_energy(double /*density*/, double pressure) const override {
    return (pressure + gamma_ * stiffening_) / (gamma_ - 1);
  }
  KOKKOS_FUNCTION double sound_speed_squared(double density, double energy) const override {
    return gamma_ * (pressure(density, energy) + stiffening_) / density;
  }

 private:
  double gamma_;
  double stiffening_;
};

/// Heats at the rate t², which only the right stage times integrate exactly.
class Heating : public mhd::Source {
 public:
  explicit Heating(const Section& /*keys*/) {}
  KOKKOS_FUNCTION mhd::Conserved rate(const mhd::Cell& cell) const override {
    return {.energy = cell.time * cell.time};
  }
};

/// From t = 0.05, puts a NaN in the cell at `position`, or collapses its time step.
class Sabotage : public mhd::Source {
 public:
  explicit Sabotage(const Section& keys)
      : position_(keys.require<Vec3>("position")), collapse_(keys.get("collapse", false)) {}

  KOKKOS_FUNCTION mhd::Conserved rate(const mhd::Cell& cell) const override {
    return {.energy = strikes(cell) && !collapse_ ? std::numeric_limits<double>::quiet_NaN() : 0};
  }
  KOKKOS_FUNCTION double max_time_step(const mhd::Cell& cell) const override {
    return strikes(cell) && collapse_ ? 1e-13 : 1;
  }

 private:
  KOKKOS_FUNCTION bool strikes(const mhd::Cell& cell) const {
    const Vec3 offset = cell.position - position_;
    return cell.time > 0.05 && dot(offset, offset) < 1e-6;
  }

  Vec3 position_;
  bool collapse_;
};

/// Blows in a supersonic entropy wave, of density 1 + 0.1 sin(2 pi (x - 4 t)).
class Inflow : public mhd::Boundary {
 public:
  explicit Inflow(const Section& /*keys*/) {}
  KOKKOS_FUNCTION mhd::Primitive state(const mhd::GhostCell& ghost) const override {
    return {1 + 0.1 * std::sin(2 * M_PI * (ghost.position.x - 4 * ghost.time)),
            1,
            {4, 0, 0},
            {0.5, 0, 0}};
  }
  KOKKOS_FUNCTION double scalar(const mhd::GhostCell& ghost, int index,
                                double /*adjacent*/) const override {
    return index + state(ghost).density;
  }
};

/// Depends on everything that a boundary is told.
class Blend : public mhd::Boundary {
 public:
  explicit Blend(const Section& /*keys*/) {}
  KOKKOS_FUNCTION mhd::Primitive state(const mhd::GhostCell& ghost) const override {
    return {ghost.mirror.density + 0.01 * (ghost.axis + ghost.side),
            ghost.adjacent.pressure + ghost.time,
            0.5 * ghost.mirror.velocity + 0.1 * ghost.position,
            0.5 * (ghost.adjacent.field + ghost.mirror.field)};
  }
};

/// Gas at rest, until from `start` on it blows in at a speed of 200.
class LateWind : public mhd::Boundary {
 public:
  explicit LateWind(const Section& keys) : start_(keys.require<double>("start")) {}
  KOKKOS_FUNCTION mhd::Primitive state(const mhd::GhostCell& ghost) const override {
    return {1, 1, {ghost.time >= start_ ? 200.0 : 0, 0, 0}};
  }
  KOKKOS_FUNCTION double scalar(const mhd::GhostCell& /*ghost*/, int /*index*/,
                                double /*adjacent*/) const override {
    return 3;
  }

 private:
  double start_;
};

/// The field (1, 2, 2) / 3, from a potential that varies along every axis.
class SymmetricGauge : public mhd::Problem {
 public:
  explicit SymmetricGauge(const Section& /*keys*/) {}
  void initialize(const mhd::InitialState& initial) const override {
    const Geometry geometry = initial.mesh().geometry;
    initial.set(KOKKOS_LAMBDA(Vec3 /*r*/) { return mhd::Primitive{1, 1}; });
    initial.add_curl(KOKKOS_LAMBDA(Vec3 r) {
      const Vec3 potential = 1.0 / 6 * cross(Vec3{1, 2, 2}, to_cartesian(geometry, r));
      const Triple<Vec3> axes = unit_vectors(geometry, r);
      return Vec3{dot(axes.x, potential), dot(axes.y, potential), dot(axes.z, potential)};
    });
  }
};

class Ripples : public mhd::Potential {
 public:
  explicit Ripples(const Section& keys) : depth_(keys.require<double>("depth")) {}
  KOKKOS_FUNCTION double value(Vec3 r) const override {
    return depth_ * std::sin(2 * M_PI * r.x) * r.y;
  }

 private:
  double depth_;
};

/// Grows with time, which only the right stage times integrate to second order.
class Thickening : public mhd::Diffusivity {
 public:
  explicit Thickening(const Section& keys) : rate_(keys.require<double>("rate")) {}
  KOKKOS_FUNCTION double value(const mhd::Cell& cell) const override { return rate_ * cell.time; }

 private:
  double rate_;
};

/// Throws on the second rank alone, while the others go on to wait for it.
class LeftOf : public Criterion {
 public:
  explicit LeftOf(const Section& keys) : x_(keys.require<double>("x")) {}

  KOKKOS_FUNCTION double indicator(Stencil cell) const override {
    return cell.position().x < x_ ? 2 : 0;
  }

 private:
  double x_;
};

class LoneFailure : public mhd::Problem {
 public:
  explicit LoneFailure(const Section& /*keys*/) {}
  void initialize(const mhd::InitialState& initial) const override {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
      throw std::runtime_error("the second rank gave up");
    }
    initial.set(KOKKOS_LAMBDA(Vec3 /*r*/) { return mhd::Primitive{1, 1}; });
  }
};

/// Pushes all gas so that its mean velocity along x decays at unit rate, and lets scalar 0 decay
/// into scalar 1 at the rate `decay`.
class Steering : public mhd::Source {
 public:
  explicit Steering(const Section& keys)
      : mean_velocity_(keys.input(), "drift"), decay_(keys.get("decay", 1.0)) {}

  KOKKOS_FUNCTION mhd::Conserved rate(const mhd::Cell& cell) const override {
    const double force = -cell.gas.density * mean_velocity_(cell);
    return {.momentum = {force, 0, 0}, .energy = force * cell.gas.velocity.x};
  }
  KOKKOS_FUNCTION double scalar_rate(const mhd::Cell& cell, int index) const override {
    return (index == 0 ? -decay_ : decay_) * cell.scalars[0];
  }
  KOKKOS_FUNCTION Vec3 electric_field(const mhd::Cell& cell) const override {
    return {0, 0, 1e-6 * std::sin(2 * std::numbers::pi * cell.position.x)};
  }

 private:
  mhd::MeshSum mean_velocity_;
  double decay_;
};

class Drift : public mhd::Integrand {
 public:
  explicit Drift(const Section& /*keys*/) {}
  KOKKOS_FUNCTION double value(const mhd::Cell& cell) const override { return cell.gas.velocity.x; }
};

/// A pull along x that grows with time.
class Ramp : public mhd::ChangingPotential {
 public:
  explicit Ramp(const Section& /*keys*/) {}
  KOKKOS_FUNCTION double value_at(Vec3 position, double time) const override {
    return -time * position.x;
  }
};

/// Holds the density below x = 0.25 at one half.
class Sink : public mhd::Reset {
 public:
  explicit Sink(const Section& /*keys*/) {}
  KOKKOS_FUNCTION bool covers(const mhd::Cell& cell) const override {
    return cell.position.x < 0.25;
  }
  KOKKOS_FUNCTION mhd::Primitive state(const mhd::Cell& /*cell*/, double /*dt*/) const override {
    return {0.5, 0.5};
  }
};

/// Particles on springs that pull them to the x that equals the gas's velocity along y.
class Spring : public mhd::ParticlePhysics {
 public:
  explicit Spring(const Section& /*keys*/) {}
  KOKKOS_FUNCTION Vec3 push(const mhd::Particle& particle, const mhd::Primitive& gas,
                            double /*time*/, double dt) const override {
    return particle.velocity + Vec3{dt * (gas.velocity.y - particle.position.x), 0, 0};
  }
  KOKKOS_FUNCTION double max_time_step(const mhd::Particle& /*particle*/,
                                       const mhd::Primitive& /*gas*/) const override {
    return 0.002;
  }
};

}  // namespace test

int main(int argc, char** argv) {
  lodestone::mhd::Modules modules = lodestone::mhd::builtin_modules();
  modules.equations_of_state.add<test::OpaqueGas>("opaque");
  modules.sources.add<test::Heating>("heating");
  modules.sources.add<test::Sabotage>("sabotage");
  modules.boundaries.add<test::Inflow>("inflow");
  modules.boundaries.add<test::Blend>("blend");
  modules.boundaries.add<test::LateWind>("late_wind");
  modules.problems.add<test::SymmetricGauge>("symmetric_gauge");
  modules.potentials.add<test::Ripples>("ripples");
  modules.diffusivities.add<test::Thickening>("thickening");
  modules.sources.add<test::Steering>("steering");
  modules.integrands.add<test::Drift>("drift");
  modules.potentials.add<test::Ramp>("ramp");
  modules.resets.add<test::Sink>("sink");
  modules.particles.add<test::Spring>("spring");
  modules.criteria.add<test::LeftOf>("left_of");
  modules.problems.add<test::LoneFailure>("lone_failure");
  return lodestone::run_app(
      argc, argv, lodestone::mhd::app("lodestone-test-modules", "orszag_tang_3d", modules));
}
