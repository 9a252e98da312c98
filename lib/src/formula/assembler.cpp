// Turns formulas into instructions. Of an operation's operands the one that needs the most slots is
// worked out first (Sethi and Ullman 1970), so the slots grow only as the logarithm of the length.

#include "formula/assembler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/graph.hpp"

namespace lodestone::detail {
namespace {

/// The longest formula needs no more than this. Further slots keep the parts that are used again.
constexpr int working_slots = 14;

class Assembler {
 public:
  explicit Assembler(const std::vector<Formula>& formulas) : formulas_(&formulas) {
    for (const Formula& formula : formulas) {
      roots_.push_back(graph_.insert(formula));
    }
    uses_left_ = graph_.uses_under(roots_);
    slot_of_.assign(uses_left_.size(), no_slot);
    for (int node = 0; node < graph_.size(); ++node) {
      needs_.push_back(slots_needed(node));
      if (graph_[node].operation == Operation::variable) {
        place_variable(node);
      }
    }
    std::fill_n(holders_.rbegin(), formulas.size(), 1);
  }

  Assembly finish() {
    for (std::size_t n = 0; n < roots_.size(); ++n) {
      if (graph_.constant(roots_[n]) != 0.0) {
        compute(roots_[n]);
        keep_in(static_cast<std::int8_t>(formula_slots - 1 - n));
        result_.given |= 1U << n;
      }
    }
    return result_;
  }

 private:
  [[noreturn]] void refuse(const std::string& remedy) const {
    const auto longest = std::ranges::max_element(
        *formulas_, {}, [](const Formula& one) { return one.nodes.size(); });
    throw InputError(longest->source + ": " + remedy);
  }

  void place_variable(int node) {
    if (result_.variables.size() == FormulaProgram::most_variables) {
      refuse(fmt::format(
          "the formulas of one table use at most {} different variables; split it into two",
          FormulaProgram::most_variables));
    }
    slot_of_[node] = take_slot();
    result_.variables.push_back(static_cast<int>(graph_[node].value));
  }

  /// Their positions among the node's operands, the neediest first.
  std::vector<int> operands_in_order(int node) const {
    std::vector<int> order{0, 1, 2};
    order.resize(operand_count(graph_[node].operation));
    std::ranges::stable_sort(order, std::greater{},
                             [&](int k) { return needs_[graph_[node].operands.at(k)]; });
    return order;
  }

  /// With the accumulator counted as one.
  int slots_needed(int node) const {
    int need = operand_count(graph_[node].operation) > 0 ? 1 : 0;
    for (int held = 0; const int k : operands_in_order(node)) {
      need = std::max(need, needs_[graph_[node].operands.at(k)] + held++);
    }
    return need;
  }

  std::int8_t take_slot() {
    auto* const found = std::ranges::find(holders_, 0);
    if (found == holders_.end()) {
      refuse("the formula has too many parts under way at once; simplify it");
    }
    *found = 1;
    return static_cast<std::int8_t>(found - holders_.begin());
  }

  void release(std::int8_t slot) {
    if (slot != no_slot) {
      --holders_.at(slot);
    }
  }

  bool is_ready(int node) const { return slot_of_[node] != no_slot || graph_.constant(node); }

  /// Has the last instruction store the accumulator.
  void keep_in(std::int8_t slot) {
    if (result_.code.back().keep != no_slot) {
      result_.code.push_back({.operation = Operation::load, .slot = result_.code.back().keep});
    }
    result_.code.back().keep = slot;
  }

  /// An instruction whose operand is the node. Its slot, if it has one, must be released.
  Instruction hold(int node, bool needs_slot = false) {
    if (const auto number = graph_.constant(node); number && !needs_slot) {
      return {.number = *number};
    }
    std::int8_t slot = slot_of_[node];
    if (slot != no_slot) {
      ++holders_.at(slot);
      count_use(node);
      return {.slot = slot};
    }
    compute(node);
    if (slot = slot_of_[node]; slot != no_slot) {
      ++holders_.at(slot);
    } else {
      keep_in(slot = take_slot());
    }
    return {.slot = slot};
  }

  /// Frees the node's slot after its last use. A variable keeps its own, since a part that found no
  /// slot is worked out again.
  void count_use(int node) {
    if (--uses_left_[node] <= 0 && graph_[node].operation != Operation::variable) {
      release(std::exchange(slot_of_[node], no_slot));
    }
  }

  void emit(Instruction instruction, Operation operation) {
    instruction.operation = operation;
    result_.code.push_back(instruction);
    release(instruction.slot);
    release(instruction.otherwise);
  }

  /// Leaves the node's value in the accumulator.
  void compute(int node) {
    if (is_ready(node)) {
      const Instruction load = hold(node);
      const bool is_there =
          load.slot != no_slot && !result_.code.empty() && result_.code.back().keep == load.slot;
      is_there ? release(load.slot) : emit(load, Operation::load);
      return;
    }
    const FormulaNode& own = graph_[node];
    if (own.operation == Operation::where) {
      compute_choice(node);
    } else if (operand_count(own.operation) == 2) {
      compute_pair(node);
    } else {
      compute(own.operands[0]);
      emit({}, own.operation);
    }
    if (--uses_left_[node] > 0 && std::ranges::count(holders_, 0) > working_slots) {
      keep_in(slot_of_[node] = take_slot());
    }
  }

  void compute_pair(int node) {
    const auto [a, b, unused] = graph_[node].operands;
    const bool holds_first = !is_ready(b) && (is_ready(a) || needs_[a] >= needs_[b]);
    Instruction instruction = hold(holds_first ? a : b);
    instruction.swapped = holds_first;
    compute(holds_first ? b : a);
    emit(instruction, graph_[node].operation);
  }

  void compute_choice(int node) {
    const std::array<int, 3> operands = graph_[node].operands;
    const std::vector<int> order = operands_in_order(node);
    const bool holds_condition = order.back() != 0 && needs_[operands[0]] > 2;
    std::array<Instruction, 3> held{};
    for (const int k : order) {
      if (k > 0 || holds_condition) {
        held.at(k) = hold(operands.at(k), k == 2);
      }
    }
    holds_condition ? emit(held[0], Operation::load) : compute(operands[0]);
    held[1].otherwise = held[2].slot;
    emit(held[1], Operation::where);
  }

  const std::vector<Formula>* formulas_;
  FormulaGraph graph_;
  std::vector<int> roots_;
  std::vector<int> uses_left_;
  std::vector<int> needs_;
  std::vector<std::int8_t> slot_of_;
  std::array<int, formula_slots> holders_{};  ///< a slot is free if it has none
  Assembly result_;
};

}  // namespace

Assembly assemble(const std::vector<Formula>& formulas) { return Assembler(formulas).finish(); }

}  // namespace lodestone::detail
