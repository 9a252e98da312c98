#include "formulas/source.hpp"

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The steps that the source's fastest change takes at least, for each factor of e.
constexpr double steps_per_change = 4;
/// The share by which a cell's state is nudged to see how the source responds.
constexpr double nudge_share = 0.1;

/// A change to the variables from `first` to `last`: each becomes `factor * value + shift`.
struct Nudge {
  int first;
  int last;
  double factor;
  double shift;
};

/// `count` results from `first` on, as the first parts of a vector.
KOKKOS_FUNCTION Vec3 results_after(const Nudge& nudge, const FormulaProgram& program, int first,
                                   int count, const Cell& cell) {
  const FormulaValues<> results(program, [&](int variable) {
    const double value = CellVariables{cell}(variable);
    const int stands_for = variable == symbol::internal_energy ? +symbol::pressure : variable;
    return stands_for >= nudge.first && stands_for <= nudge.last
               ? nudge.factor * value + nudge.shift
               : value;
  });
  return count == 3 ? results.vector(first) : Vec3{results[first], 0, 0};
}

/// How far those results move under the nudge or its opposite. The smaller of the two counts, so a
/// jump in a formula does not pass for a steep slope. NaN counts as 0.
KOKKOS_FUNCTION double response(const Nudge& nudge, const FormulaProgram& program, int first,
                                int count, const Cell& cell) {
  const bool is_read = program.uses(nudge.first, nudge.last) ||
                       (nudge.first == symbol::pressure &&
                        program.uses(symbol::internal_energy, symbol::internal_energy));
  if (!is_read || !(program.gives(first) || program.gives(first + count / 2) ||
                    program.gives(first + count - 1))) {
    return 0;
  }
  const Vec3 own = results_after({0, -1, 1, 0}, program, first, count, cell);
  const Vec3 up = results_after(nudge, program, first, count, cell) - own;
  const Vec3 down = results_after({nudge.first, nudge.last, 2 - nudge.factor, -nudge.shift},
                                  program, first, count, cell) -
                    own;
  const double least = std::sqrt(std::fmin(dot(up, up), dot(down, down)));
  return least < HUGE_VAL ? least : 0;
}

KOKKOS_FUNCTION std::array<double, 5> checked_results(const FormulaProgram& program,
                                                      const Cell& cell) {
  const FormulaValues<> results(program, CellVariables{cell});
  std::array<double, 5> values{};
  for (int n = 0; n < 5; ++n) {
    values[n] = program.checked(n, results[n], cell.position, cell.time);
  }
  return values;
}

bool gives_any(const FormulaProgram& program) {
  bool any = false;
  for (int n = 0; n < FormulaProgram::most_formulas; ++n) {
    any = any || program.gives(n);
  }
  return any;
}

}  // namespace

FormulaSource::FormulaSource(const Section& keys) {
  const Input input = keys.input();
  const Vocabulary vocabulary = cell_vocabulary(input);
  std::vector<Formula> gas = read_vector(keys, "force", vocabulary);
  gas.insert(gas.begin(), find_formula(keys, "mass", vocabulary).value_or(Formula()));
  gas.push_back(find_formula(keys, "heating", vocabulary).value_or(Formula()));
  gas_ = FormulaProgram(input, gas);
  if (gas_.gives(heating) && is_isothermal(input)) {
    keys.reject("heating", "mhd.eos is isothermal, so leave it out");
  }
  scalars_ = FormulaProgram(input, read_scalars(keys, vocabulary));
  electric_ = FormulaProgram(input, read_magnetic_vector(keys, "electric_field", vocabulary));
  use_only({.step_limit = false,
            .scalars = gives_any(scalars_),
            .electric_field = gives_any(electric_)});
}

KOKKOS_FUNCTION Conserved FormulaSource::rate(const Cell& cell) const {
  const std::array<double, 5> rates = gas_rates(checked_results(gas_, cell), cell.gas.velocity,
                                                cell.internal_energy / cell.gas.density);
  return {rates[0], {rates[1], rates[2], rates[3]}, rates[4]};
}

KOKKOS_FUNCTION double FormulaSource::scalar_rate(const Cell& cell, int index) const {
  return index < FormulaProgram::most_formulas && scalars_.gives(index)
             ? scalars_.checked(index, FormulaValues<>(scalars_, CellVariables{cell})[index],
                                cell.position, cell.time)
             : 0;
}

KOKKOS_FUNCTION Vec3 FormulaSource::electric_field(const Cell& cell) const {
  const std::array<double, 5> values = checked_results(electric_, cell);
  return {values[0], values[1], values[2]};
}

KOKKOS_FUNCTION double FormulaSource::step_rate(const Cell& cell, double per_length,
                                                double cfl) const {
  const Primitive& gas = cell.gas;
  const std::array<double, 5> own = checked_results(gas_, cell);
  const double speed = nudge_share * std::sqrt(gas.pressure / gas.density);
  const double mass_change =
      response({symbol::density, symbol::density, 1 + nudge_share, 0}, gas_, mass, 1, cell) /
      nudge_share;
  const double heat_change =
      response({symbol::pressure, symbol::pressure, 1 + nudge_share, 0}, gas_, heating, 1, cell) /
      nudge_share;
  const double drag =
      response({symbol::velocity, symbol::velocity + 2, 1, speed}, gas_, force, 3, cell) / speed;
  double fastest = std::fmax(std::fmax(std::fmax(-own[mass], mass_change), drag) / gas.density,
                             std::fmax(-own[heating], heat_change) / cell.internal_energy);
  for (int n = 0; n < FormulaProgram::most_formulas; ++n) {
    if (scalars_.gives(n)) {
      const int variable = symbol::first_scalar + n;
      const double shift = nudge_share * std::fmax(std::fabs(cell.scalars[n]), 1e-6);
      scalar_rate(cell, n);  // reports a NaN before the first step
      fastest = std::fmax(fastest,
                          response({variable, variable, 1, shift}, scalars_, n, 1, cell) / shift);
    }
  }
  const double field = nudge_share * std::sqrt(dot(gas.field, gas.field) + 1e-12 * gas.pressure);
  const double drift =
      response({symbol::field, symbol::field + 2, 1, field}, electric_, 0, 3, cell) / field;
  const Vec3 push{own[force], own[force + 1], own[force + 2]};
  const double fall = std::sqrt(std::sqrt(dot(push, push)) / gas.density * per_length);
  return std::fmax(steps_per_change * fastest, std::fmax(fall, drift * per_length) / cfl);
}

}  // namespace lodestone::mhd::detail
