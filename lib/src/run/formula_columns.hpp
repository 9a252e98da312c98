#pragma once

#include "io/history.hpp"
#include "lodestone/statistic.hpp"
#include "run/named_fields.hpp"

namespace lodestone::detail {

/// The columns that [output.column] adds to history.csv.
class FormulaColumns {
 public:
  FormulaColumns(const Input& input, NamedFields& fields);

  /// Collective. Throws an InputError if one has the name of a column that the run has anyway.
  void refuse_taken_names(const Domain& domain, const Solver& solver) const;
  /// Collective.
  HistoryColumns measure(const Domain& domain, double time) const;

 private:
  struct Column {
    std::string name;
    std::string field;
    Statistic statistic;
  };

  double measure(const Domain& domain, const Column& column) const;

  Section tables_;
  NamedFields* fields_;
  std::vector<Column> columns_;
  mutable Fields memory_;
};

}  // namespace lodestone::detail
