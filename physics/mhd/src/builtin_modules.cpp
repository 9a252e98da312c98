#include <cmath>

#include "discs/modules.hpp"
#include "formulas/vocabulary.hpp"
#include "lodestone/eos/tabulated_gas.hpp"
#include "particles/particle_settings.hpp"
#include "problems/problems.hpp"
#include "terms/thin_cooling.hpp"

namespace lodestone::mhd {
namespace detail {

class UniformGravity final : public Source {
 public:
  explicit UniformGravity(const Section& keys)
      : acceleration_(keys.require<Vec3>("acceleration")) {}

  KOKKOS_FUNCTION Conserved rate(const Cell& cell) const override {
    const Vec3 force = cell.gas.density * acceleration_;
    return {.momentum = force, .energy = dot(force, cell.gas.velocity)};
  }
  bool varies_along(int /*axis*/) const override { return false; }

 private:
  Vec3 acceleration_;
};

/// The cells that the isothermal Jeans length should span, over those that it does.
class JeansCriterion final : public Criterion {
 public:
  explicit JeansCriterion(const Section& keys)
      : cells_(keys.get("cells", 8.0, positive)),
        constant_(keys.input().section("gravity").get("constant", 1.0, positive)) {}

  /// A block that merges doubles its indicator.
  CriterionDefaults defaults() const override { return {{"density", "pressure"}, 1, 0.4}; }

  KOKKOS_FUNCTION double indicator(Stencil cell) const override {
    const double width = simd::max(cell.width(0), simd::max(cell.width(1), cell.width(2)));
    return cells_ * width * cell(0) * std::sqrt(constant_ / (0.5 * two_pi * cell(1)));
  }

 private:
  double cells_;
  double constant_;
};

class UniformPotential final : public Potential {
 public:
  explicit UniformPotential(const Section& keys)
      : acceleration_(keys.require<Vec3>("acceleration")) {}

  KOKKOS_FUNCTION double value(Vec3 position) const override {
    return -dot(acceleration_, position);
  }
  KOKKOS_FUNCTION Vec3 pull(Vec3 /*position*/, double /*time*/, double /*step*/) const override {
    return acceleration_;
  }

 private:
  Vec3 acceleration_;
};

class PointMass final : public Potential {
 public:
  explicit PointMass(const Section& keys)
      : strength_(keys.get("strength", 1.0, positive)),
        softening_(keys.get("softening", 0.0, at_least(0))),
        position_(keys.get("position", Vec3{})) {}

  KOKKOS_FUNCTION double value(Vec3 position) const override {
    const Vec3 r = position - position_;
    return -strength_ / std::sqrt(dot(r, r) + softening_ * softening_);
  }
  KOKKOS_FUNCTION Vec3 pull(Vec3 position, double /*time*/, double /*step*/) const override {
    const Vec3 r = position - position_;
    const double square = dot(r, r) + softening_ * softening_;
    return square > 0 ? -strength_ / (square * std::sqrt(square)) * r : Vec3{};
  }

 private:
  double strength_;
  double softening_;
  Vec3 position_;
};

class HarmonicWell final : public Potential {
 public:
  explicit HarmonicWell(const Section& keys) : frequency_(keys.require<Vec3>("frequency")) {}

  KOKKOS_FUNCTION double value(Vec3 r) const override {
    const Vec3 speed{frequency_.x * r.x, frequency_.y * r.y, frequency_.z * r.z};
    return 0.5 * dot(speed, speed);
  }
  KOKKOS_FUNCTION Vec3 pull(Vec3 r, double /*time*/, double /*step*/) const override {
    const Vec3& w = frequency_;
    return {-w.x * w.x * r.x, -w.y * w.y * r.y, -w.z * w.z * r.z};
  }

 private:
  Vec3 frequency_;
};

class ConstantDiffusivity final : public Diffusivity {
 public:
  explicit ConstantDiffusivity(const Section& keys)
      : coefficient_(keys.require<double>("coefficient")) {}

  KOKKOS_FUNCTION double value(const Cell& /*cell*/) const override { return coefficient_; }
  bool is_steady() const override { return true; }

 private:
  double coefficient_;
};

class PowerLawDiffusivity final : public Diffusivity {
 public:
  explicit PowerLawDiffusivity(const Section& keys)
      : coefficient_(keys.require<double>("coefficient")),
        powers_{keys.get("density_power", 0.0), keys.get("temperature_power", 0.0),
                keys.get("field_power", 0.0, at_least(0))} {}

  KOKKOS_FUNCTION double value(const Cell& cell) const override {
    const Primitive& gas = cell.gas;
    return coefficient_ * power(gas.density, powers_.x) *
           power(gas.pressure / gas.density, powers_.y) *
           power(std::sqrt(dot(gas.field, gas.field)), powers_.z);
  }

 private:
  KOKKOS_FUNCTION static double power(double base, double exponent) {
    return exponent == 0 ? 1 : std::pow(base, exponent);
  }

  double coefficient_;
  Vec3 powers_;
};

namespace {

void add_gases(Registry<DevicePtr<eos::EquationOfState>>& gases) {
  gases.add("isothermal", [](const Section& keys) {
    return copy_for_device(eos::IsothermalGas(read_sound_speed(keys.input())));
  });
  gases.add("ideal", [](const Section& keys) {
    return copy_for_device(
        eos::IdealGas(keys.input().section("mhd").get("gamma", 5.0 / 3, above(1))));
  });
  eos::add_tabulated_gases(gases);
}

}  // namespace
}  // namespace detail

Modules builtin_modules() {
  Modules modules;
  detail::add_shock_tube(modules.problems);
  detail::add_waves(modules.problems);
  detail::add_orszag_tang(modules.problems);
  detail::add_round_problems(modules.problems);
  detail::add_equilibria(modules.problems);
  detail::add_instabilities(modules.problems);
  detail::add_from_file(modules.problems);
  detail::add_gases(modules.equations_of_state);
  modules.sources.add<detail::UniformGravity>("uniform_gravity");
  modules.sources.add<detail::ThinCooling>("thin_cooling");
  modules.potentials.add<detail::UniformPotential>("uniform");
  modules.potentials.add<detail::PointMass>("point_mass");
  modules.potentials.add<detail::HarmonicWell>("harmonic");
  modules.diffusivities.add<detail::ConstantDiffusivity>("constant");
  modules.diffusivities.add<detail::PowerLawDiffusivity>("power_law");
  modules.criteria.add<detail::JeansCriterion>("jeans");
  detail::add_formula_modules(modules);
  detail::add_disc_modules(modules);
  detail::add_particle_modules(modules);
  modules.particles.allow_replacing();
  modules.relaxations.allow_replacing();
  modules.boundaries.allow_replacing();
  modules.resets.allow_replacing();
  modules.integrands.allow_replacing();
  modules.criteria.allow_replacing();
  modules.problems.allow_replacing();
  modules.equations_of_state.allow_replacing();
  modules.sources.allow_replacing();
  modules.potentials.allow_replacing();
  modules.diffusivities.allow_replacing();
  return modules;
}

}  // namespace lodestone::mhd
