#include "run/formula_columns.hpp"

#include <numeric>
#include <set>

#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

/// What any statistic needs of some cells.
struct Tally {
  double integral = 0;
  double volume = 0;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  double undefined = 0;  ///< the number of NaNs

  friend constexpr Tally operator+(const Tally& a, const Tally& b) {
    return {a.integral + b.integral, a.volume + b.volume, b.least < a.least ? b.least : a.least,
            b.greatest > a.greatest ? b.greatest : a.greatest, a.undefined + b.undefined};
  }
};

/// `cells` holds the values, and then the volumes.
Tally summarise(const Fields& cells) {
  return reduce(
      "lodestone::output::column", cells.range(), Tally{},
      KOKKOS_LAMBDA(Index at) {
        const double value = cells(0, at);
        return Tally{value * cells(1, at), cells(1, at), value, value, value != value ? 1.0 : 0};
      },
      Add{});
}

}  // namespace

FormulaColumns::FormulaColumns(const Input& input, NamedFields& fields)
    : tables_(input.section("output").section("column")), fields_(&fields) {
  for (const std::string& name : tables_.tables()) {
    const Section keys = tables_.section(name);
    columns_.push_back({name, fields.add_formula(keys, OnBadValue::warn), read_statistic(keys)});
    if (!is_formula_name(name)) {
      keys.reject("formula", "name the column with a-z, 0-9 and _, and begin it with no digit");
    }
  }
}

void FormulaColumns::refuse_taken_names(const Domain& domain, const Solver& solver) const {
  if (columns_.empty()) {
    return;
  }
  std::set<std::string> taken{"time", "step", "dt", "cells"};
  for (const Diagnostic& diagnostic : solver.diagnose(domain)) {
    taken.insert(diagnostic.name);
  }
  for (const Column& column : columns_) {
    if (taken.contains(column.name) || solver.counters().contains(column.name)) {
      tables_.section(column.name)
          .reject("formula", "history.csv has a column of this name already; rename the table");
    }
  }
}

HistoryColumns FormulaColumns::measure(const Domain& domain, double time) const {
  if (!columns_.empty()) {
    fields_->prepare(domain, time);
  }
  HistoryColumns values;
  for (const Column& column : columns_) {
    values.emplace_back(column.name, measure(domain, column));
  }
  return values;
}

double FormulaColumns::measure(const Domain& domain, const Column& column) const {
  Tally own;
  for (const Range& piece : pieces_of(domain.block().interior())) {
    const Fields cells = borrow(memory_, 2, piece);
    fields_->copy(domain, column.field, Fields(cells.data(0), 1, piece));
    fields_->copy_volumes(domain, Fields(cells.data(1), 1, piece));
    own = own + summarise(cells);
  }
  const std::vector<Tally> parts = domain.communicator().gather(own);
  const Tally all = std::accumulate(parts.begin(), parts.end(), Tally{});
  if (all.undefined > 0) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  switch (column.statistic) {
    case Statistic::integral:
      return all.integral;
    case Statistic::mean:
      return all.integral / all.volume;
    case Statistic::least:
      return all.least;
    default:
      return all.greatest;
  }
}

}  // namespace lodestone::detail
