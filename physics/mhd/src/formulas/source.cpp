#include "formulas/source.hpp"

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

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

}  // namespace lodestone::mhd::detail
