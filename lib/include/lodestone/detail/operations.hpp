#pragma once

// The operations of the formula language. The parser folds constants with the same function that
// kernels call.

#include <cmath>
#include <cstdint>
#include <cstring>

namespace lodestone::detail {

/// A condition is 1 if it holds and 0 if not, and any number but 0 counts as true.
enum class Operation : std::uint8_t {
  // The leaves of a formula.
  number,
  variable,
  // With two operands.
  add,
  subtract,
  multiply,
  divide,
  less,
  at_most,
  equal,
  unequal,
  both,
  either,
  least,
  greatest,
  power,
  atan2,
  modulo,
  scramble,  ///< a number from 0 to 1 that depends on every bit of both operands
  // With one operand.
  negate,
  abs,
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  erf,
  floor,
  ceil,
  round,
  sign,
  // With three operands.
  where,
  // Only in programs: it replaces the accumulator with the operand.
  load,
};

constexpr int operand_count(Operation operation) {
  if (operation <= Operation::variable) {
    return 0;
  }
  return operation == Operation::where ? 3 : (operation < Operation::negate ? 2 : 1);
}

/// The finishing steps of the generator SplitMix64 (Steele, Lea and Flood 2014).
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

constexpr double scramble(double a, double b) {
  if (a != a || b != b) {
    return a + b;
  }
  const auto bits_of = [](double value) {
    value += 0.0;  // makes the two zeros one
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
  };
  return 0x1p-53 * static_cast<double>(mix_bits(mix_bits(bits_of(a)) ^ bits_of(b)) >> 11);
}

/// Sets `result` and returns true, if the operation is one that whole Packs can do. `Real` is a
/// number or a Pack. The smaller and the larger of two values keep a NaN.
template <class Real>
__attribute__((always_inline)) constexpr bool apply_arithmetic(Operation operation, Real a, Real b,
                                                               Real& result) {
  const Real no{};
  const Real yes = no + 1;
  switch (operation) {
    case Operation::add:
      result = a + b;
      return true;
    case Operation::subtract:
      result = a - b;
      return true;
    case Operation::multiply:
      result = a * b;
      return true;
    case Operation::divide:
      result = a / b;
      return true;
    case Operation::less:
      result = a < b ? yes : no;
      return true;
    case Operation::at_most:
      result = a <= b ? yes : no;
      return true;
    case Operation::equal:
      result = a == b ? yes : no;
      return true;
    case Operation::unequal:
      result = a != b ? yes : no;
      return true;
    case Operation::both:
      result = a != 0 ? (b != 0 ? yes : no) : no;
      return true;
    case Operation::either:
      result = a != 0 ? yes : (b != 0 ? yes : no);
      return true;
    case Operation::least:
      result = a <= b ? a : (b < a ? b : a + b);
      return true;
    case Operation::greatest:
      result = a >= b ? a : (b > a ? b : a + b);
      return true;
    case Operation::negate:
      result = -a;
      return true;
    case Operation::abs:
      result = a <= 0 ? no - a : a;
      return true;
    case Operation::sign:
      result = a > 0 ? yes : (a < 0 ? -yes : a);
      return true;
    default:
      return false;
  }
}

/// The other operations, which take one number at a time.
constexpr double apply_function(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::power:
      return std::pow(a, b);
    case Operation::atan2:
      return std::atan2(a, b);
    case Operation::modulo:
      return a - b * std::floor(a / b);
    case Operation::scramble:
      return scramble(a, b);
    case Operation::sqrt:
      return std::sqrt(a);
    case Operation::exp:
      return std::exp(a);
    case Operation::log:
      return std::log(a);
    case Operation::log10:
      return std::log10(a);
    case Operation::sin:
      return std::sin(a);
    case Operation::cos:
      return std::cos(a);
    case Operation::tan:
      return std::tan(a);
    case Operation::asin:
      return std::asin(a);
    case Operation::acos:
      return std::acos(a);
    case Operation::atan:
      return std::atan(a);
    case Operation::sinh:
      return std::sinh(a);
    case Operation::cosh:
      return std::cosh(a);
    case Operation::tanh:
      return std::tanh(a);
    case Operation::erf:
      return std::erf(a);
    case Operation::floor:
      return std::floor(a);
    case Operation::ceil:
      return std::ceil(a);
    case Operation::round:
      return std::round(a);
    default:
      return a;
  }
}

}  // namespace lodestone::detail
