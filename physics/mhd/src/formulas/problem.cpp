// The problem `formula`. Its values are checked with those of any other problem, in the cells of
// the mesh alone, so its programs report nothing.

#include "formulas/vocabulary.hpp"

namespace lodestone::mhd::detail {

/// A program of position, as the functions that an InitialState takes.
struct InitialFormulas {
  FormulaProgram program;
  ExternalPotential potential;

  KOKKOS_FUNCTION double variable(int number, Vec3 position) const {
    return number == symbol::potential ? potential(position)
                                       : position_or_time(number, position, 0);
  }
};

struct InitialGas : InitialFormulas {
  KOKKOS_FUNCTION Primitive operator()(Vec3 position) const {
    const FormulaValues<> results(program, [&](int number) { return variable(number, position); });
    return {results[0], results[1], results.vector(2), results.vector(5)};
  }
};

struct InitialVectorPotential : InitialFormulas {
  KOKKOS_FUNCTION Vec3 operator()(Vec3 position) const {
    return FormulaValues<>(program, [&](int number) { return variable(number, position); })
        .vector(0);
  }
};

struct InitialScalars : InitialFormulas {
  KOKKOS_FUNCTION double operator()(Vec3 position, int index) const {
    return index < FormulaProgram::most_formulas
               ? FormulaValues<>(
                     program, [&](int number) { return variable(number, position); })[index]
               : 0;
  }
};

namespace {

class FormulaProblem final : public Problem {
 public:
  explicit FormulaProblem(const Section& keys) {
    Input input = keys.input();
    input.add_defaults("mhd.scalars = " + std::to_string(list_length(keys, "scalars")));
    Vocabulary vocabulary = place_vocabulary(input);
    vocabulary.variables.resize(symbol::potential);
    vocabulary.variables.emplace_back("potential");
    std::vector<Formula> gas;
    for (const std::optional<Formula>& value : read_gas(keys, vocabulary, true)) {
      gas.push_back(value.value_or(Formula(gas.size() < 2 ? 1 : 0)));
    }
    gas_ = FormulaProgram(input, gas);
    vector_potential_ =
        FormulaProgram(input, read_magnetic_vector(keys, "vector_potential", vocabulary));
    scalars_ = FormulaProgram(input, read_scalars(keys, vocabulary));
  }

  void initialize(const InitialState& initial) const override {
    initial.set(InitialGas{{gas_, initial.potential()}});
    if (vector_potential_.gives(0) || vector_potential_.gives(1) || vector_potential_.gives(2)) {
      initial.add_curl(InitialVectorPotential{{vector_potential_, initial.potential()}});
    }
    initial.set_scalars(InitialScalars{{scalars_, initial.potential()}});
  }

 private:
  FormulaProgram gas_;
  FormulaProgram vector_potential_;
  FormulaProgram scalars_;
};

}  // namespace

void add_formula_problem(Modules& modules) { modules.problems.add<FormulaProblem>("formula"); }

}  // namespace lodestone::mhd::detail
