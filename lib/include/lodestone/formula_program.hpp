#pragma once

// The one evaluator of formulas. A program is a list of instructions for a machine with one
// accumulator and a few slots, which kernels step through for a number or for a whole Pack.

#include <array>
#include <limits>
#include <vector>

#include "lodestone/formula.hpp"
#include "lodestone/pack.hpp"

namespace lodestone {

namespace detail {

/// The variables take the lowest slots and the results the highest.
inline constexpr int formula_slots = 48;
inline constexpr std::int8_t no_slot = -1;

/// A GPU fetches one in a single load.
struct alignas(16) Instruction {
  double number = 0;  ///< the operand, if `slot` is none
  Operation operation = Operation::load;
  std::int8_t slot = no_slot;
  std::int8_t otherwise = no_slot;  ///< the slot of the last operand of `where`
  std::int8_t keep = no_slot;       ///< a slot that takes the result too
  bool swapped = false;             ///< whether the accumulator is the second operand
  std::int16_t variable = 0;        ///< only in the entries before the code, which fill the slots
};

/// The first value of a program that a kernel could not use.
struct FormulaAlarm {
  int raised = 0;
  int formula = 0;
  double value = 0;
  Vec3 position{};
  double time = 0;
};

/// Keeps the first of the values that any thread gives it.
KOKKOS_FUNCTION void raise_alarm(FormulaAlarm* alarm, int formula, double value, Vec3 position,
                                 double time);

/// `apply_function`, compiled once and not into every kernel.
KOKKOS_FUNCTION double call_function(Operation operation, double a, double b);

template <class Real>
LODESTONE_INLINE Real function_of(Operation operation, Real a, Real b) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return operation == Operation::sqrt ? std::sqrt(a) : call_function(operation, a, b);
  } else {
    // The functions of whole Packs hold in a range. Only the lanes outside it are done one by one.
    Real result{};
    auto done = a < a;
    if (operation == Operation::sqrt) {
      return simd::sqrt(a);
    }
    if (operation == Operation::exp) {
      result = simd::exp(a);
      done = simd::abs(a) < 700;
    } else if (operation == Operation::log) {
      result = simd::log(a);
      done = (a > 1e-300) & (a < 1e300);
    }
    for (int lane = 0; lane < simd::width && simd::any(done == 0); ++lane) {
      result[lane] = done[lane] != 0 ? result[lane] : call_function(operation, a[lane], b[lane]);
    }
    return result;
  }
}

/// Runs the code on `Count` sets of values at once.
template <class Real, std::size_t Count>
LODESTONE_INLINE void execute(const Instruction* code, int count, std::array<Real, Count>* slots) {
  std::array<Real, Count> value{};
  const auto each = [](const auto& act) {
    LODESTONE_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      act(k);
    }
  };
  LODESTONE_NO_UNROLL
  for (const Instruction* const end = code + count; code != end; ++code) {
    const Instruction next = *code;
    std::array<Real, Count> operand;
    if (next.slot < 0) {
      each([&](auto k) { operand[k] = simd::splat<Real>(next.number); });
    } else {
      operand = slots[next.slot];
    }
    if (next.operation == Operation::multiply) {  // the commonest come before the switch
      each([&](auto k) { value[k] = value[k] * operand[k]; });
    } else if (next.operation == Operation::load) {
      value = operand;
    } else if (next.operation == Operation::add) {
      each([&](auto k) { value[k] = value[k] + operand[k]; });
    } else if (next.operation == Operation::subtract && !next.swapped) {
      each([&](auto k) { value[k] = value[k] - operand[k]; });
    } else if (next.operation == Operation::where) {
      each([&](auto k) { value[k] = value[k] != 0 ? operand[k] : slots[next.otherwise][k]; });
    } else {
      LODESTONE_UNROLL
      for (std::size_t k = 0; k < Count; ++k) {
        const Real a = next.swapped ? operand[k] : value[k];
        const Real b = next.swapped ? value[k] : operand[k];
        if (!apply_arithmetic(next.operation, a, b, value[k])) {
          value[k] = function_of(next.operation, a, b);
        }
      }
    }
    if (next.keep >= 0) {
      slots[next.keep] = value;
    }
  }
}

/// `execute` for single numbers, compiled once.
KOKKOS_FUNCTION void execute_once(const Instruction* code, int count, std::array<double, 1>* slots);

}  // namespace detail

/// What a value that a program reports does to the run. The message names the formula and the cell.
enum class OnBadValue : std::uint8_t { fail, warn };

/// A few formulas of one Vocabulary, compiled together so that they share their common parts.
/// Kernels may capture it, and device modules may hold it.
class FormulaProgram {
 public:
  static constexpr int most_formulas = 16;
  static constexpr int most_variables = 24;

  FormulaProgram() = default;
  /// Throws an InputError if the formulas use too many variables between them.
  FormulaProgram(const Input& input, const std::vector<Formula>& formulas,
                 OnBadValue policy = OnBadValue::fail);

  /// The variables that it reads, by their positions in the vocabulary.
  KOKKOS_FUNCTION int variable_count() const { return variable_count_; }
  KOKKOS_FUNCTION int variable(int n) const { return variables_[n]; }
  /// Whether it reads any from `first` to `last`, both included.
  KOKKOS_FUNCTION bool uses(int first, int last) const {
    bool used = false;
    for (int n = 0; n < variable_count_; ++n) {
      used = used || (variables_[n] >= first && variables_[n] <= last);
    }
    return used;
  }
  /// False if formula `n` is just 0.
  KOKKOS_FUNCTION bool gives(int n) const { return ((given_ >> n) & 1U) != 0; }

  /// For kernels: tells the run loop that formula `n` gave a value that cannot be used.
  /// It is inline because a GPU would copy a kernel's whole closure to give `this` to a call.
  LODESTONE_INLINE void report(int n, double value, Vec3 position, double time) const {
    detail::raise_alarm(alarm_.data(), n, value, position, time);
  }

  /// `value` if it is finite and at least `lowest`. Otherwise it is reported, and `substitute`
  /// keeps the state sound until the run ends.
  LODESTONE_INLINE double checked(int n, double value, Vec3 position, double time,
                                  double substitute = 0, double lowest = -HUGE_VAL) const {
    if (value * 0 == 0 && value >= lowest) {
      return value;
    }
    report(n, value, position, time);
    return substitute;
  }

 private:
  template <class, bool, std::size_t>
  friend class FormulaValues;

  Kokkos::View<detail::Instruction*> code_;
  Kokkos::View<detail::FormulaAlarm, PinnedSpace> alarm_;
  std::array<int, most_variables> variables_{};
  int variable_count_ = 0;
  unsigned given_ = 0;
};

/// The results of a program in a kernel. `Real` is double or a Pack. A kernel whose speed matters
/// sets `Inlined`, as one that takes Packs must. It may then work on `Count` sets of values at
/// once, which share the cost of reading the instructions.
template <class Real = double, bool Inlined = false, std::size_t Count = 1>
class FormulaValues {
 public:
  /// `value_of(variable)` is asked once for each variable that the program reads. It gives a
  /// `Real`, or an array of `Count` of them.
  template <class Variables>
  LODESTONE_INLINE FormulaValues(const FormulaProgram& program, const Variables& value_of)
      : given_(program.given_) {
    const detail::Instruction* code = program.code_.data();
    LODESTONE_NO_UNROLL
    for (int n = 0; n < program.variable_count_; ++n, ++code) {
      slots_[n] = {value_of(int{code->variable})};
    }
    const int count = static_cast<int>(program.code_.size()) - program.variable_count_;
    if constexpr (Inlined) {
      detail::execute(code, count, slots_.data());
    } else {
      detail::execute_once(code, count, slots_.data());
    }
  }

  /// The value of formula `n`.
  LODESTONE_INLINE Real operator[](int n) const { return of_set(0, n); }
  LODESTONE_INLINE Real of_set(std::size_t set, int n) const {
    return ((given_ >> n) & 1U) != 0 ? slots_[detail::formula_slots - 1 - n][set] : Real{};
  }
  /// Three values from `first` on.
  LODESTONE_INLINE Triple<Real> vector(int first) const {
    return {(*this)[first], (*this)[first + 1], (*this)[first + 2]};
  }

 private:
  std::array<std::array<Real, Count>, detail::formula_slots> slots_;  // each is set before its use
  unsigned given_;
};

using FormulaPacks = FormulaValues<simd::Pack, true>;

/// One of the variables that every vocabulary on a mesh begins with.
template <class Real>
LODESTONE_INLINE Real position_or_time(int variable, const Triple<Real>& position, double time) {
  if (variable == Vocabulary::time) {
    return simd::splat<Real>(time);
  }
  return variable == 0 ? Real{position.x} : (variable == 1 ? Real{position.y} : Real{position.z});
}

}  // namespace lodestone
