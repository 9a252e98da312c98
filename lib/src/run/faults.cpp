#include "run/faults.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

/// 2 for NaN, 1 for infinity, otherwise 0.
Peak worst_value(const Fields& state, int field, const Range& range) {
  return peak_over(
      "lodestone::find_non_finite", range, KOKKOS_LAMBDA(Index at) {
        const double value = state(field, at);
        return value != value ? 2.0 : (value * 0 == 0 ? 0.0 : 1.0);
      });
}

}  // namespace

std::optional<Fault> find_non_finite(const Domain& domain) {
  for (int field = 0; const FieldInfo& info : domain.saved()) {
    const Peak worst = worst_value(domain.state(), field++, domain.block().interior(info.place));
    if (worst.value > 0) {
      return Fault{worst.at, info.name + (worst.value == 2 ? " is NaN" : " is infinite"),
                   std::numeric_limits<double>::infinity()};
    }
  }
  return std::nullopt;
}

std::string locate_fault(const Domain& domain, const Solver& solver) {
  const Communicator& ranks = domain.communicator();
  std::optional<Fault> fault = find_non_finite(domain);
  if (ranks.reduce(fault ? 1 : 0, Reduction::max) == 0) {
    fault = solver.find_fault(domain);
  }
  const double worst = ranks.reduce(
      fault ? fault->severity : -std::numeric_limits<double>::infinity(), Reduction::max);
  return ranks.first_nonempty(fault && !fault->what.empty() && fault->severity == worst
                                  ? fault->what + " in " + domain.describe(fault->cell)
                                  : "");
}

}  // namespace lodestone::detail
