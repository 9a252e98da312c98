#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace lodestone::detail {
namespace {

/// Powers up to this one are done by multiplying.
constexpr double highest_whole_power = 16;

}  // namespace

int FormulaGraph::intern(const FormulaNode& node) {
  const auto [entry, added] = positions_.try_emplace(
      {node.operation, node.operands, std::bit_cast<std::uint64_t>(node.value)}, size());
  if (added) {
    nodes_.push_back(node);
  }
  return entry->second;
}

int FormulaGraph::number(double value) { return intern({.value = value}); }

int FormulaGraph::variable(int position) {
  return intern({.operation = Operation::variable, .value = static_cast<double>(position)});
}

std::optional<double> FormulaGraph::constant(int node) const {
  const FormulaNode& found = nodes_.at(node);
  return found.operation == Operation::number ? std::optional(found.value) : std::nullopt;
}

int FormulaGraph::apply(Operation operation, int a, int b, int c) {
  const int count = operand_count(operation);
  const std::optional<double> first = constant(a);
  const std::optional<double> second = count > 1 ? constant(b) : 0.0;
  if (operation == Operation::where) {
    return first ? (*first != 0 ? b : c) : intern({operation, {a, b, c}});
  }
  if (first && second) {
    double result = 0;
    return number(apply_arithmetic(operation, *first, *second, result)
                      ? result
                      : apply_function(operation, *first, *second));
  }
  if (const auto other_form = second ? cheaper(operation, a, *second) : std::nullopt) {
    return *other_form;
  }
  return intern({operation, {a, count > 1 ? b : 0, 0}});
}

std::optional<int> FormulaGraph::cheaper(Operation operation, int a, double b) {
  int exponent = 0;
  if (operation == Operation::divide && std::frexp(b, &exponent) == 0.5 && std::isnormal(1 / b)) {
    return apply(Operation::multiply, a, number(1 / b));  // exact for a power of two
  }
  const double size = std::abs(b);
  if (operation != Operation::power || b == 0 || !(size <= highest_whole_power) ||
      2 * size != std::floor(2 * size)) {
    return std::nullopt;
  }
  const int whole = static_cast<int>(size);
  int result = whole > 0 ? whole_power(a, whole) : apply(Operation::sqrt, a);
  if (whole > 0 && whole != size) {
    result = apply(Operation::multiply, result, apply(Operation::sqrt, a));
  }
  return b > 0 ? result : apply(Operation::divide, number(1), result);
}

int FormulaGraph::whole_power(int base, int exponent) {
  if (exponent == 1) {
    return base;
  }
  const int half = whole_power(base, exponent / 2);
  const int square = apply(Operation::multiply, half, half);
  return exponent % 2 == 0 ? square : apply(Operation::multiply, square, base);
}

int FormulaGraph::insert(const Formula& formula) {
  std::vector<int> moved;
  for (FormulaNode node : formula.nodes) {
    for (int& operand : std::span(node.operands).first(operand_count(node.operation))) {
      operand = moved.at(operand);
    }
    moved.push_back(intern(node));
  }
  return moved.back();
}

std::vector<int> FormulaGraph::uses_under(const std::vector<int>& roots) const {
  std::vector<int> uses(nodes_.size());
  for (const int root : roots) {
    ++uses.at(root);
  }
  for (int n = size() - 1; n >= 0; --n) {
    for (int k = 0; uses[n] > 0 && k < operand_count(nodes_[n].operation); ++k) {
      ++uses.at(nodes_[n].operands.at(k));
    }
  }
  return uses;
}

std::vector<FormulaNode> FormulaGraph::extract(int root) const {
  const std::vector<int> uses = uses_under({root});
  std::vector<int> moved(nodes_.size());
  std::vector<FormulaNode> kept;
  for (int n = 0; n <= root; ++n) {
    if (uses[n] > 0) {
      moved[n] = static_cast<int>(kept.size());
      FormulaNode& node = kept.emplace_back(nodes_[n]);
      std::ranges::transform(node.operands, node.operands.begin(),
                             [&](int operand) { return moved[operand]; });
    }
  }
  return kept;
}

}  // namespace lodestone::detail
