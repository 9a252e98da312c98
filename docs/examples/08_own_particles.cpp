// lodestone-mhd with one more kind of particle: test charges, which the gas's fields push.

#include <cmath>
#include <lodestone/mhd.hpp>

using namespace lodestone;

class Charge : public mhd::ParticlePhysics {
 public:
  explicit Charge(const Section& keys) : per_mass_(keys.get("charge_over_mass", 1.0)) {}

  /// Seen from the gas there is no electric field, so the velocity only turns (Boris 1970).
  KOKKOS_FUNCTION Vec3 push(const mhd::Particle& particle, const mhd::Primitive& gas,
                            double /*time*/, double dt) const override {
    const Vec3 turn = 0.5 * dt * per_mass_ * gas.field;
    const Vec3 seen = particle.velocity - gas.velocity;
    return particle.velocity + 2 / (1 + dot(turn, turn)) * cross(seen + cross(seen, turn), turn);
  }

  /// A tenth of a radian of the gyration.
  KOKKOS_FUNCTION double max_time_step(const mhd::Particle& /*particle*/,
                                       const mhd::Primitive& gas) const override {
    return 0.1 / std::abs(per_mass_ * std::sqrt(dot(gas.field, gas.field)));
  }

 private:
  double per_mass_;
};

int main(int argc, char** argv) {
  mhd::Modules modules = mhd::builtin_modules();
  modules.particles.add<Charge>("charge");
  return run_app(argc, argv, mhd::app("own_particles", "orszag_tang_3d", modules));
}
