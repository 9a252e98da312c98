// Another model's use of one column module: longwave radiation on a batch of columns, with no mesh,
// solver or MPI.

#include <iostream>
#include <lodestone/cloud.hpp>

using namespace lodestone;
using namespace lodestone::cloud;

void fill_with_isothermal_air(const Columns& columns) {
  constexpr double temperature = 260;
  constexpr double thickness = 500;
  for_each(
      "example::fill", columns.cells, KOKKOS_LAMBDA(Index at) {
        const double height = (at.z + 0.5) * thickness;
        const double pressure = 1e5 * std::exp(-gravity * height / (r_dry * temperature));
        columns.air(air::pressure, at) = pressure;
        columns.air(air::temperature, at) = temperature;
        columns.air(air::density, at) = pressure / (r_dry * temperature);
        columns.air(air::thickness, at) = thickness;
        columns.species(0, at) = 1e-4;
        if (at.z == 0) {
          columns.ground(ground::temperature, at) = temperature;
        }
      });
}

double outgoing_flux() {
  const Input input = Input::from_text("longwave.co2_ppmv = 420");
  const auto longwave = builtin_modules().radiation.make("longwave", input.section("longwave"));
  const Columns columns({1000, 1, 40}, 1, 0, longwave.host().work_fields());
  fill_with_isothermal_air(columns);
  radiate(longwave, columns);
  const Fields result = columns.air;
  return max_over(
      "example::outgoing", columns.cells.with(2, 40, 41),
      KOKKOS_LAMBDA(Index top) { return result(air::up, top); });
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::cout << outgoing_flux() << " W/m2 leave the top\n";
}
