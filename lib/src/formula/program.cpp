#include <fmt/format.h>

#include "formula/assembler.hpp"
#include "formula/watch.hpp"
#include "input/store.hpp"
#include "lodestone/box_list.hpp"

namespace lodestone {

KOKKOS_FUNCTION __attribute__((noinline)) double detail::call_function(Operation operation,
                                                                       double a, double b) {
  return apply_function(operation, a, b);
}

KOKKOS_FUNCTION void detail::execute_once(const Instruction* code, int count,
                                          std::array<double, 1>* slots) {
  execute(code, count, slots);
}

FormulaProgram::FormulaProgram(const Input& input, const std::vector<Formula>& formulas,
                               OnBadValue policy)
    : alarm_("lodestone::formula::alarm") {
  if (formulas.size() > most_formulas) {
    throw std::invalid_argument(
        fmt::format("a FormulaProgram takes at most {} formulas", most_formulas));
  }
  const detail::Assembly assembly = detail::assemble(formulas);
  std::vector<detail::Instruction> code(assembly.variables.size());
  std::ranges::transform(assembly.variables, code.begin(), [](int variable) {
    return detail::Instruction{.variable = static_cast<std::int16_t>(variable)};
  });
  code.insert(code.end(), assembly.code.begin(), assembly.code.end());
  code_ = upload("lodestone::formula::code", code);
  std::ranges::copy(assembly.variables, variables_.begin());
  variable_count_ = static_cast<int>(assembly.variables.size());
  given_ = assembly.given;
  if (const auto watch = detail::InputStore::of(input).formula_watch.lock()) {
    std::vector<std::string> sources;
    std::ranges::transform(formulas, std::back_inserter(sources), &Formula::source);
    watch->add({alarm_, sources, policy});
  }
}

KOKKOS_FUNCTION __attribute__((noinline)) void detail::raise_alarm(FormulaAlarm* alarm, int formula,
                                                                   double value, Vec3 position,
                                                                   double time) {
  if (*static_cast<volatile int*>(&alarm->raised) == 0 &&
      Kokkos::atomic_exchange(&alarm->raised, 1) == 0) {
    *alarm = {1, formula, value, position, time};
  }
}

std::shared_ptr<detail::FormulaWatch> detail::FormulaWatch::over(const Input& input) {
  auto watch = std::make_shared<FormulaWatch>();
  InputStore::of(input).formula_watch = watch;
  return watch;
}

std::string detail::FormulaWatch::complaint(OnBadValue policy, const Mesh& mesh) const {
  if (!entries_.empty()) {
    Kokkos::fence();
  }
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.policy == policy && entry.alarm().raised != 0;
  });
  if (found == entries_.end()) {
    return "";
  }
  const FormulaAlarm& alarm = found->alarm();
  const Vec3 place = alarm.position;
  bool inside = true;
  for (int axis = 0; axis < 3; ++axis) {
    inside = inside && place[axis] >= mesh.lower[axis] && place[axis] <= mesh.upper[axis];
  }
  const auto index = [&](int axis) {
    return mesh.cell_at(axis, std::clamp(place[axis], mesh.lower[axis], mesh.upper[axis]));
  };
  return fmt::format(
      "{} gives {} {} cell ({}, {}, {}), at ({:.6g}, {:.6g}, {:.6g}) and time {:.6g}; {}",
      found->sources.at(alarm.formula),
      std::isnan(alarm.value) ? "NaN" : fmt::format("{:.6g}", alarm.value),
      inside ? "in" : "in the ghosts beyond", index(0), index(1), index(2), place.x, place.y,
      place.z, alarm.time,
      std::isfinite(alarm.value) ? "keep it positive, with max() for one"
                                 : "guard it there, with where() or max()");
}

}  // namespace lodestone
