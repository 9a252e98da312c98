#include "discs/local_gas.hpp"

#include "boundaries/walls.hpp"
#include "discs/central_mass.hpp"
#include "formulas/vocabulary.hpp"
#include "lodestone/loops.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

struct TabulateTemperature {
  FormulaProgram formula;
  TemperatureLaw law;
  Geometry geometry;
  AxisTable centres;
  Fields out;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Vec3 position = centres(at);
    if (law.at_one > 0) {
      out(0, at) = law(distance_from_axis(geometry, position));
      return;
    }
    const double speed = formula.checked(
        0, FormulaValues<>(formula, PlaceVariables{position, 0})[0], position, 0, 1, 1e-100);
    out(0, at) = speed * speed;
  }
};

}  // namespace

TemperatureLaw read_flared_disc(const Input& input) {
  const Section keys = input.section("eos").section(local_gas_name);
  if (read_geometry(input) == Geometry::cartesian) {
    keys.reject("sound_speed", "on a Cartesian mesh, give this as a formula of the position");
  }
  const double aspect = keys.get("aspect_ratio", 0.05, between(1e-6, 1));
  return {aspect * aspect * CentralMass(keys, "aspect_ratio").strength(),
          1 - 2 * keys.get("flaring", 0.0, between(-2, 2))};
}

LocallyIsothermalGas::LocallyIsothermalGas(const Section& keys) {
  const Input input = keys.input();
  const std::optional<Formula> speed = find_formula(keys, "sound_speed", place_vocabulary(input));
  if (!speed) {
    law_ = read_flared_disc(input);
    return;
  }
  if (speed->uses(Vocabulary::time)) {
    keys.reject("sound_speed", "it cannot depend on time; use a relaxation of an ideal gas");
  }
  formula_ = FormulaProgram(input, {*speed});
}

Fields LocallyIsothermalGas::tabulate(const Settings& settings, const Domain& domain) const {
  const Fields table = domain.make_fields("lodestone::mhd::temperatures", 1);
  const Block& block = domain.block();
  for_each("lodestone::mhd::temperatures", simd::Lattice(block).places(Place::cell, block.ghosts),
           TabulateTemperature{formula_, law_, settings.mesh.geometry,
                               source_centres(settings, domain), table});
  return table;
}

}  // namespace lodestone::mhd::detail
