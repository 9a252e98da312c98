#pragma once

// The names that MHD's formulas may use, and their values in a kernel.

#include "lodestone/formula_program.hpp"
#include "lodestone/mhd/modules.hpp"

namespace lodestone::mhd::detail {

/// Positions among the variables. A gas takes eight: those of Primitive, in its order.
namespace symbol {
inline constexpr int density = Vocabulary::first_own;
inline constexpr int pressure = density + 1;
inline constexpr int velocity = density + 2;
inline constexpr int field = density + 5;
inline constexpr int internal_energy = density + 8;
inline constexpr int mirror_gas = internal_energy + 1;
inline constexpr int potential = mirror_gas + 8;
inline constexpr int first_sum = potential + 1;
inline constexpr int most_sums = 64;
inline constexpr int first_scalar = first_sum + most_sums;
}  // namespace symbol

/// Position and time. A problem must have given its defaults for [mesh].
Vocabulary place_vocabulary(const Input& input);
/// The same with the sums over the mesh.
Vocabulary sum_vocabulary(const Input& input);
/// Position, time and the gas of a cell, with or without the sums.
Vocabulary cell_vocabulary(const Input& input, bool with_sums = true);
/// The gas is that of the adjacent cell, and that of the mirror cell has names of its own.
Vocabulary ghost_vocabulary(const Input& input);

/// The words under `mesh.boundary`, in lower case.
std::vector<std::string> boundary_words(const Input& input);
/// The mesh, for a module that is made before the boundaries' names are known.
Mesh mesh_for_modules(const Input& input);

/// A list of three under `key`, or three zeros.
std::vector<Formula> read_vector(const Section& keys, const std::string& key,
                                 const Vocabulary& vocabulary);
/// As read_vector, and refuses anything but zeros in a run without a magnetic field.
std::vector<Formula> read_magnetic_vector(const Section& keys, const std::string& key,
                                          const Vocabulary& vocabulary);
/// The key `scalars`: a list for the first scalars, which may be empty.
std::vector<Formula> read_scalars(const Section& keys, const Vocabulary& vocabulary);
/// The keys `density`, `pressure`, `velocity` and, if `with_field`, `field`: the eight values of a
/// gas, with none for those that are left out.
std::vector<std::optional<Formula>> read_gas(const Section& keys, const Vocabulary& vocabulary,
                                             bool with_field);

/// Value `n` of a gas.
KOKKOS_INLINE_FUNCTION double value_in(const Primitive& gas, int n) {
  if (n < 2) {
    return n == 0 ? gas.density : gas.pressure;
  }
  return n < 5 ? gas.velocity[n - 2] : gas.field[n - 5];
}

/// The variables that a Cell and a GhostCell have in common.
template <class Where>
KOKKOS_INLINE_FUNCTION double shared_value(const Where& place, const Primitive& gas, int variable) {
  if (variable >= symbol::first_sum) {
    return variable >= symbol::first_scalar ? place.scalars[variable - symbol::first_scalar]
                                            : place.sums[variable - symbol::first_sum];
  }
  return variable >= symbol::density ? value_in(gas, variable - symbol::density)
                                     : position_or_time(variable, place.position, place.time);
}

/// The argument of FormulaValues in a cell.
struct CellVariables {
  const Cell& cell;

  KOKKOS_FUNCTION double operator()(int variable) const {
    return variable == symbol::internal_energy ? cell.internal_energy
                                               : shared_value(cell, cell.gas, variable);
  }
};

/// The same for a formula of position, time and sums.
struct PlaceVariables {
  Vec3 position;
  double time;
  const double* sums = nullptr;

  KOKKOS_FUNCTION double operator()(int variable) const {
    return variable >= symbol::first_sum ? sums[variable - symbol::first_sum]
                                         : position_or_time(variable, position, time);
  }
};

/// Formulas for some of the values of a gas, and for its first scalars.
class GasFormulas {
 public:
  GasFormulas(const Section& keys, const Vocabulary& vocabulary, bool with_field);

  KOKKOS_FUNCTION bool sets(int value) const { return ((set_ >> value) & 1U) != 0; }
  bool varies_along(int axis) const { return gas_.uses(axis, axis) || scalars_.uses(axis, axis); }

  /// `usual`, with the values that the formulas give in place of its own. `place` has the position
  /// and the time for a report.
  template <class Variables, class Where>
  KOKKOS_FUNCTION Primitive gas(const Variables& variables, const Where& place,
                                const Primitive& usual) const {
    const FormulaValues<> results(gas_, variables);
    const auto value = [&](int n) {
      const double own = value_in(usual, n);
      return sets(n) ? gas_.checked(n, results[n], place.position, place.time, own,
                                    n < 2 ? 1e-300 : -HUGE_VAL)
                     : own;
    };
    return {value(0), value(1), {value(2), value(3), value(4)}, {value(5), value(6), value(7)}};
  }

  template <class Variables, class Where>
  KOKKOS_FUNCTION double scalar(const Variables& variables, const Where& place, int index,
                                double usual) const {
    return index < scalar_count_
               ? scalars_.checked(index, FormulaValues<>(scalars_, variables)[index],
                                  place.position, place.time, usual)
               : usual;
  }

 private:
  FormulaProgram gas_;
  FormulaProgram scalars_;
  unsigned set_ = 0;
  int scalar_count_ = 0;
};

/// Registers a module of each kind under the name "formula".
void add_formula_problem(Modules& modules);
void add_formula_boundary(Modules& modules);
void add_formula_modules(Modules& modules);

}  // namespace lodestone::mhd::detail
