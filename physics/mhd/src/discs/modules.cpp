#include "discs/modules.hpp"

#include "discs/central_mass.hpp"
#include "discs/local_gas.hpp"
#include "formulas/vocabulary.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {

CentralMass::CentralMass(const Section& keys, const std::string& key)
    : geometry_(read_geometry(keys.input())) {
  const Input input = keys.input();
  if (geometry_ == Geometry::cartesian) {
    rotation_ = std::abs(input.section("frame").get("rotation", 0.0));
    if (rotation_ == 0) {
      keys.reject(key, "this needs orbits: a curved mesh.geometry, or frame.rotation");
    }
    return;
  }
  const Section tables = input.section("potential");
  const auto is_star = [](const std::string& name) {
    return std::ranges::equal(name, std::string_view("point_mass"),
                              [](unsigned char a, char b) { return std::tolower(a) == b; });
  };
  if (std::ranges::none_of(
          input.section("gravity").get_with_new_tables("potentials", tables.tables(), tables),
          is_star)) {
    keys.reject(key, "this needs a central mass; add \"point_mass\" to gravity.potentials");
  }
  strength_ = tables.section("point_mass").get("strength", 1.0, positive);
}

/// Shakura and Sunyaev's viscosity: α times the isothermal sound speed and the scale height.
class AlphaViscosity final : public Diffusivity {
 public:
  explicit AlphaViscosity(const Section& keys)
      : alpha_(keys.require<double>("coefficient")),
        orbits_(keys, "law"),
        is_steady_(is_isothermal(keys.input())) {}

  KOKKOS_FUNCTION double value(const Cell& cell) const override {
    return alpha_ * cell.gas.pressure / (cell.gas.density * orbits_.frequency(cell.position));
  }
  bool is_steady() const override { return is_steady_; }

 private:
  double alpha_;
  CentralMass orbits_;
  bool is_steady_;
};

/// The temperature relaxes in the time β/Ω (Gammie 2001).
class BetaCooling final : public Relaxation {
 public:
  explicit BetaCooling(const Section& keys)
      : beta_(keys.require<double>("beta", at_least(1e-100))),
        goal_share_(keys.get("goal", 1.0, at_least(0))),
        orbits_(keys, "beta") {
    if (is_isothermal(keys.input())) {
      keys.reject("beta", "mhd.eos is isothermal, so the gas cannot cool; choose \"ideal\"");
    }
  }

  KOKKOS_FUNCTION Rates rates(Vec3 position) const override {
    return {.temperature = orbits_.frequency(position) / beta_, .goal_share = goal_share_};
  }
  bool varies_along(int /*axis*/) const override { return false; }

 private:
  double beta_;
  double goal_share_;
  CentralMass orbits_;
};

/// Zones at both ends of x that absorb waves, as in de Val-Borro et al. (2006). The rate rises as a
/// parabola from where a zone begins to the end of the mesh.
class DampingZones final : public Relaxation {
 public:
  explicit DampingZones(const Section& keys) : orbits_(keys, "orbits") {
    const Mesh mesh = mesh_for_modules(keys.input());
    lower_ = mesh.lower.x;
    upper_ = mesh.upper.x;
    const double tenth = 0.1 * (upper_ - lower_);
    const bool wide = mesh.curved() && upper_ > 2 * lower_;
    inner_ = keys.get("inner", wide ? 1.25 * lower_ : lower_ + tenth, between(lower_, upper_));
    outer_ = keys.get("outer", wide ? 0.84 * upper_ : upper_ - tenth, between(inner_, upper_));
    periods_ = keys.get("orbits", 0.1, at_least(1e-100));
  }

  KOKKOS_FUNCTION Rates rates(Vec3 position) const override {
    if (position.x >= inner_ && position.x <= outer_) {
      return {};
    }
    const bool inside = position.x < inner_;
    const double begin = inside ? inner_ : outer_;
    const double end = inside ? lower_ : upper_;
    const double depth = (position.x - begin) / (end - begin);
    const double rate =
        depth * depth * orbits_.frequency({end, position.y, position.z}) / (two_pi * periods_);
    return {.flow = rate, .temperature = rate};
  }
  bool varies_along(int axis) const override { return axis == 0; }

 private:
  CentralMass orbits_;
  double lower_ = 0;
  double upper_ = 0;
  double inner_ = 0;
  double outer_ = 0;
  double periods_ = 0;
};

void add_disc_modules(Modules& modules) {
  modules.equations_of_state.add<LocallyIsothermalGas>(local_gas_name);
  modules.diffusivities.add<AlphaViscosity>("alpha");
  modules.relaxations.add<BetaCooling>("beta_cooling");
  modules.relaxations.add<DampingZones>("damping");
}

}  // namespace lodestone::mhd::detail
