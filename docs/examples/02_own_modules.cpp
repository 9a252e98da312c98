// A cooling term, a boundary and an equation of state, which 02_own_modules.toml chooses by name.

#include <cmath>
#include <lodestone/mhd.hpp>

using namespace lodestone;

/// Loses internal energy exponentially.
struct Cooling : mhd::Source {
  double time_scale;

  explicit Cooling(const Section& keys)
      : time_scale(keys.require<double>("time_scale", positive)) {}

  KOKKOS_FUNCTION mhd::Conserved rate(const mhd::Cell& cell) const override {
    return {.energy = -cell.internal_energy / time_scale};
  }
  KOKKOS_FUNCTION double max_time_step(const mhd::Cell& /*cell*/) const override {
    return 0.1 * time_scale;
  }
};

/// A round nozzle on the x axis, in an open boundary.
struct Nozzle : mhd::Boundary {
  double radius;
  double speed;

  explicit Nozzle(const Section& keys)
      : radius(keys.get("radius", 0.1, positive)), speed(keys.require<double>("speed")) {}

  KOKKOS_FUNCTION mhd::Primitive state(const mhd::GhostCell& ghost) const override {
    const bool inside = std::hypot(ghost.position.y, ghost.position.z) < radius;
    return inside ? mhd::Primitive{1, 1, {speed, 0, 0}, ghost.adjacent.field} : ghost.adjacent;
  }
};

/// The Noble-Abel gas, whose molecules take up the volume `covolume` per unit mass.
struct NobleAbel : eos::EquationOfState {
  double gamma;
  double covolume;

  explicit NobleAbel(const Section& keys)
      : gamma(keys.get("gamma", 1.4, above(1))),
        covolume(keys.require<double>("covolume", at_least(0))) {}

  KOKKOS_FUNCTION double pressure(double density, double energy) const override {
    return (gamma - 1) * energy / (1 - covolume * density);
  }
  KOKKOS_FUNCTION double internal_energy(double density, double pressure) const override {
    return pressure * (1 - covolume * density) / (gamma - 1);
  }
  KOKKOS_FUNCTION double sound_speed_squared(double density, double energy) const override {
    return gamma * pressure(density, energy) / (density * (1 - covolume * density));
  }
};

int main(int argc, char** argv) {
  mhd::Modules modules = mhd::builtin_modules();
  modules.sources.add<Cooling>("cooling");
  modules.boundaries.add<Nozzle>("nozzle");
  modules.equations_of_state.add<NobleAbel>("noble_abel");
  return run_app(argc, argv, mhd::app("own_modules", "blast", modules));
}
