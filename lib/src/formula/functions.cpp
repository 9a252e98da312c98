#include "formula/functions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "input/words.hpp"

namespace lodestone::detail {
namespace {

/// The functions that are one operation each.
const std::map<std::string, Operation>& plain_functions() {
  using enum Operation;
  static const std::map<std::string, Operation> all{
      {"abs", abs},    {"sqrt", sqrt},   {"exp", exp},    {"log", log},     {"log10", log10},
      {"sin", sin},    {"cos", cos},     {"tan", tan},    {"asin", asin},   {"acos", acos},
      {"atan", atan},  {"atan2", atan2}, {"sinh", sinh},  {"cosh", cosh},   {"tanh", tanh},
      {"erf", erf},    {"floor", floor}, {"ceil", ceil},  {"round", round}, {"sign", sign},
      {"mod", modulo}, {"pow", power},   {"where", where}};
  return all;
}

void require_arguments(const Token& name, std::size_t given, std::size_t wanted, bool or_more) {
  if (given < wanted || (given > wanted && !or_more)) {
    throw FormulaMistake(name.begin,
                         fmt::format("{} takes {}{} argument{}, and has {}", name.word, wanted,
                                     or_more ? " or more" : "", wanted > 1 ? "s" : "", given));
  }
}

int chain(FormulaGraph& graph, Operation operation, const std::vector<int>& operands) {
  return std::accumulate(operands.begin() + 1, operands.end(), operands.front(),
                         [&](int a, int b) { return graph.apply(operation, a, b); });
}

int length_of(FormulaGraph& graph, std::vector<int> sides) {
  for (int& side : sides) {
    side = graph.apply(Operation::multiply, side, side);
  }
  return graph.apply(Operation::sqrt, chain(graph, Operation::add, sides));
}

[[noreturn]] void refuse_unknown_function(const Token& name) {
  const std::vector<std::string> names = function_names();
  static const std::map<std::string, std::string> elsewhere{
      {"ln", "log"}, {"if", "where"}, {"rand", "noise"}, {"random", "noise"}};
  const auto guess =
      elsewhere.contains(name.word) ? elsewhere.at(name.word) : nearest(name.word, names);
  throw FormulaMistake(name.begin,
                       fmt::format("'{:.100}' is not a function; {}", name.word,
                                   guess && name.word.size() > 1
                                       ? "did you mean " + *guess + "?"
                                       : fmt::format("write * for a product, or use one of {}",
                                                     fmt::join(names, ", "))));
}

}  // namespace

std::vector<std::string> function_names() {
  std::vector<std::string> names{"min", "max", "hypot", "clamp", "noise"};
  for (const auto& entry : plain_functions()) {
    names.push_back(entry.first);
  }
  return names;
}

int call_in(FormulaGraph& graph, const Token& name, const std::vector<int>& arguments) {
  const std::string& word = name.word;
  if (word == "min" || word == "max" || word == "hypot") {
    require_arguments(name, arguments.size(), 2, true);
    return word == "hypot"
               ? length_of(graph, arguments)
               : chain(graph, word == "min" ? Operation::least : Operation::greatest, arguments);
  }
  if (word == "clamp") {
    require_arguments(name, arguments.size(), 3, false);
    return graph.apply(Operation::least,
                       graph.apply(Operation::greatest, arguments[0], arguments[1]), arguments[2]);
  }
  const auto plain = plain_functions().find(word);
  if (plain == plain_functions().end()) {
    refuse_unknown_function(name);
  }
  require_arguments(name, arguments.size(), operand_count(plain->second), false);
  return graph.apply(plain->second, arguments.front(), arguments.at(arguments.size() / 2),
                     arguments.back());
}

int noise_of(FormulaGraph& graph, const std::vector<int>& seeds) {
  const int twice =
      graph.apply(Operation::multiply, chain(graph, Operation::scramble, seeds), graph.number(2));
  return graph.apply(Operation::subtract, twice, graph.number(1));
}

}  // namespace lodestone::detail
