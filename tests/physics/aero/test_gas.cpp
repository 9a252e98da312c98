#include <numeric>

#include "aero_support.hpp"

namespace gas_test {

using namespace lodestone;
using namespace lodestone::aero;

DevicePtr<Gas> make_air() { return builtin_modules().gases.make("air5", Input().section("gas")); }

double weighted(const PerSpecies& a, const PerSpecies& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

PerSpecies scaled(double factor, PerSpecies values) {
  std::ranges::for_each(values, [&](double& value) { value *= factor; });
  return values;
}

/// Lets mass fractions react at a fixed density and temperature.
void react_for(const Gas& air, double dt, double density, double t, PerSpecies& fractions) {
  std::array<double, Reactions::size> numbers{};
  const Reactions now(numbers.data(), 1);
  air.react(scaled(density, fractions), t, now);
  for (int s = 0; s < most_species; ++s) {
    fractions[s] += dt * now.rate(s) / density;
  }
}

TEST_CASE("Air comes to the right equilibrium at one atmosphere", "[aero]") {
  const DevicePtr<Gas> air = make_air();
  const PerSpecies constants = air.host().mixture().gas_constants;
  std::array<double, Reactions::size> numbers{};
  const Reactions now(numbers.data(), 1);
  using Case = std::pair<double, PerSpecies>;
  for (const auto& [t, moles] : {Case{3000, {0.75073, 0.16109, 0.04219, 0.00001, 0.04598}},
                                 Case{4000, {0.66392, 0.02990, 0.04200, 0.00146, 0.26272}},
                                 Case{6000, {0.50942, 0.00023, 0.00774, 0.17215, 0.31045}},
                                 Case{8000, {0.05760, 0.00001, 0.00076, 0.72015, 0.22148}}}) {
    PerSpecies fractions = air.host().mixture().stream_fractions;
    for (int step = 0; step < 60000; ++step) {
      const double density = 101325 / (weighted(fractions, constants) * t);
      air.host().react(scaled(density, fractions), t, now);
      double fastest = 0;
      for (int s = 0; s < most_species; ++s) {
        fastest -= now.by_density(s, s);
      }
      react_for(air.host(), (step < 100 ? 0.1 : 1) / fastest, density, t, fractions);
    }
    for (int s = 0; s < most_species; ++s) {
      CHECK(std::abs(fractions[s] * constants[s] / weighted(fractions, constants) - moles[s]) <
            2e-4);
    }
  }
}

/// The steady flow behind a normal shock at 2715.3 m/s, in air at 226.5 K and 1197 Pa.
struct BehindShock {
  explicit BehindShock(const Gas& air) : gas(&air), fractions(air.mixture().stream_fractions) {
    const double rt = weighted(fractions, air.mixture().gas_constants) * 226.5;
    mass_flux = 1197 / rt * speed;
    enthalpy = air.energy(fractions, 226.5) + rt + speed * speed / 2;
    for (int iteration = 0; iteration < 40; ++iteration) {
      settle();
    }
  }

  /// One pass over the conservation laws, which contracts towards their subsonic root.
  void settle() {
    const double u = mass_flux / density;
    pressure = 1197 + mass_flux * (speed - u);
    const double energy = density * (enthalpy - u * u / 2) - pressure;
    t = gas->state(scaled(density, fractions), energy, t).temperature;
    density = (density + pressure / (weighted(fractions, gas->mixture().gas_constants) * t)) / 2;
  }

  double temperature_at(double place) {
    constexpr double dx = 5e-5;
    while (x < place - dx / 2) {
      react_for(*gas, dx * density / mass_flux, density, t, fractions);
      settle();
      x += dx;
    }
    return t;
  }

  static constexpr double speed = 2715.3;
  const Gas* gas;
  PerSpecies fractions;
  double mass_flux;
  double enthalpy;
  double density = 0.1;
  double pressure = 0;
  double t = 3000;
  double x = 0;
};

TEST_CASE("Air relaxes behind a normal shock at the right rate", "[aero]") {
  const DevicePtr<Gas> air = make_air();
  BehindShock flow(air.host());
  const auto check = [&](double place, double temperature) {
    const double error = flow.temperature_at(place) / temperature - 1;
    INFO(place << " m: " << error);
    CHECK(std::abs(error) < 3e-3);
  };
  const auto check_jump = [&](double pressure, double compression) {
    CHECK(std::abs(flow.pressure / pressure - 1) < 3e-3);
    CHECK(std::abs(flow.density * BehindShock::speed / flow.mass_flux / compression - 1) < 3e-3);
  };
  check(0, 3237.1);
  check_jump(116.56e3, 6.813);
  check(0.01, 3203.4);
  check(0.1, 3031.1);
  check(1, 2923.9);
  check(5, 2919.5);
  check_jump(118.50e3, 7.554);
}

/// The default perfect gas, as two species that only their names tell apart.
class Dyed final : public Gas {
 public:
  explicit Dyed(const Section& /*keys*/)
      : Gas({.species = 2,
             .names = {"red", "blue"},
             .gas_constants = {287.05, 287.05},
             .stream_fractions = {0.25, 0.75}}) {}

  KOKKOS_FUNCTION double energy(PerSpecies densities, double temperature) const override {
    return (densities[0] + densities[1]) * capacity * temperature;
  }

  KOKKOS_FUNCTION GasState state(PerSpecies densities, double energy,
                                 double /*guess*/) const override {
    const double t = energy / ((densities[0] + densities[1]) * capacity);
    const double viscosity = 1.458e-6 * t * std::sqrt(t) / (t + 110.4);
    const double conductivity = 1.4 * capacity / 0.71 * viscosity;
    return {t, capacity, viscosity, conductivity, viscosity, {capacity * t, capacity * t}};
  }

 private:
  static constexpr double capacity = 287.05 / 0.4;
};

TEST_CASE("A gas of the user's runs through the same solver", "[aero]") {
  Modules modules = builtin_modules();
  modules.gases.add<Dyed>("dyed");
  const auto densities = [&](const std::string& keys) {
    const auto run = test::simulate("mesh.cells = [8, 1, 12]\n" + keys, solver(modules));
    run->run();
    return test::on_host(run->domain().state(), 0, run->domain().block().interior());
  };
  const auto whole = densities("");
  const auto red = densities("aero.gas = 'dyed'");
  for (std::size_t cell = 0; cell < whole.size(); ++cell) {
    REQUIRE(std::abs(4 * red[cell] / whole[cell] - 1) < 1e-6);
  }
  CHECK(test::mentions(
      test::message_of([&] { densities("aero = { gas = 'dyed', inline_gas = true }"); }),
      "only the built-in gases"));
}

}  // namespace gas_test
