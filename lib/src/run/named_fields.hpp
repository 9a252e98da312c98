#pragma once

#include <map>

#include "lodestone/formula_program.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::detail {

/// Everything on cells that the input can ask for by name: the solver's saved and derived fields,
/// and formulas of those.
class NamedFields {
 public:
  /// Reads [output.derived], and adds those fields to the declaration.
  NamedFields(const Input& input, const Mesh& mesh, Solver& solver, Declaration& declaration);

  /// Reads `formula` from the table, as a field that no file holds, and returns a name for it.
  std::string add_formula(const Section& keys, OnBadValue policy);

  /// Collective. Call it before `copy`, whenever the state has changed.
  void prepare(const Domain& domain, double time);
  /// Fills field 0 of `out` over its range.
  void copy(const Domain& domain, const std::string& name, const Fields& out) const;
  /// The same for the volumes of the cells.
  void copy_volumes(const Domain& domain, const Fields& out) const;

 private:
  std::string read_derived(const Section& tables, const std::string& name,
                           Declaration& declaration);
  void evaluate(const Domain& domain, const FormulaProgram& program, const Fields& out) const;
  /// The centres of this rank's cells on a body-fitted grid.
  const Fields& fitted_centres(const Domain& domain) const;

  Solver* solver_;
  std::function<Vec3(Index)> corner_;
  Vocabulary vocabulary_;
  std::map<std::string, FormulaProgram> formulas_;
  double time_ = 0;
  /// The fields that a formula reads. One that reads another formula needs a second such memory.
  mutable std::array<Fields, 2> inputs_;
  mutable Fields fitted_centres_;
};

/// Fills field 0 of `out` over its range, from one of the fields `from`.
void copy_stored(const Fields& from, int field, const Fields& out);

/// Cuts a range into pieces of whole rows or blocks, which bound the memory that a formula takes.
std::vector<Range> pieces_of(const Range& cells);

/// `count` fields over `cells` in `memory`, which grows if it must.
Fields borrow(Fields& memory, int count, const Range& cells);

}  // namespace lodestone::detail
