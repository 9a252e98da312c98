#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "lodestone/formula.hpp"

namespace lodestone::detail {

/// The nodes of some formulas, each known by its position. Equal parts are stored once, and parts
/// without variables become numbers.
class FormulaGraph {
 public:
  int number(double value);
  int variable(int position);
  /// Operands that the operation does not take are ignored.
  int apply(Operation operation, int a, int b = 0, int c = 0);
  /// Adds the nodes of a formula, and returns its last.
  int insert(const Formula& formula);

  const FormulaNode& operator[](int node) const { return nodes_.at(node); }
  int size() const { return static_cast<int>(nodes_.size()); }
  std::optional<double> constant(int node) const;

  /// How many of the `roots`, and of the nodes that they lead to, take each node as an operand.
  std::vector<int> uses_under(const std::vector<int>& roots) const;
  /// The nodes that lead to `root`.
  std::vector<FormulaNode> extract(int root) const;

 private:
  int intern(const FormulaNode& node);
  /// A cheaper form of a power or a quotient with a number as its second operand, if there is one.
  std::optional<int> cheaper(Operation operation, int a, double b);
  int whole_power(int base, int exponent);

  std::vector<FormulaNode> nodes_;
  std::map<std::tuple<Operation, std::array<int, 3>, std::uint64_t>, int> positions_;
};

}  // namespace lodestone::detail
