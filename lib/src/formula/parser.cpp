// Recursive descent, with one function for each level of precedence, from the loosest down.

#include "formula/parser.hpp"

#include <fmt/format.h>

#include "formula/functions.hpp"

namespace lodestone::detail {
namespace {

class FormulaParser {
 public:
  FormulaParser(std::string_view text, std::string_view owner, int depth, NameSource& names,
                FormulaGraph& graph)
      : text_(text), tokens_(split_formula(text)), depth_(depth), names_(&names), graph_(&graph) {
    for (const char letter : owner) {
      next_seed_ = mix_bits(next_seed_ ^ static_cast<unsigned char>(letter));
    }
  }

  Meaning whole() {
    const int node = alternatives();
    if (next().word == ")") {
      throw FormulaMistake(next().begin, "this ) closes nothing; remove it, or add its (");
    }
    if (next().kind != Token::Kind::end) {
      refuse_next("an operator, or the end");
    }
    write_out(text_.size(), text_.size(), "");
    return {node, written_out_};
  }

 private:
  const Token& next() const { return tokens_.at(position_); }

  bool take(std::string_view sign) {
    const bool found = next().kind == Token::Kind::sign && next().word == sign;
    position_ += found ? 1 : 0;
    return found;
  }

  [[noreturn]] void refuse_next(const std::string& expected) const {
    const Token& token = next();
    std::string found =
        token.kind == Token::Kind::end ? "the end" : fmt::format("'{:.40}'", token.word);
    if (token.word == ",") {
      found += "; write decimals with a point, and give each part of a list its own quotes";
    } else if (token.word == "if") {
      found += "; write where(condition, a, b) for a choice";
    } else if (token.kind == Token::Kind::name || token.word == "(") {
      found += "; write * for a product";
    }
    throw FormulaMistake(token.begin, fmt::format("expected {}, but found {}", expected, found));
  }

  /// Puts `replacement` in place of a part of the text that lies after all earlier such parts.
  void write_out(std::size_t begin, std::size_t end, const std::string& replacement) {
    written_out_ += text_.substr(copied_, begin - copied_);
    written_out_ += replacement;
    copied_ = end;
    if (written_out_.size() > longest_formula) {
      throw FormulaMistake(begin,
                           fmt::format("with its constants written out, a formula has at most {} "
                                       "characters; shorten it",
                                       longest_formula));
    }
  }

  int nested(int (FormulaParser::*part)()) {
    if (++depth_ > deepest_formula) {
      throw FormulaMistake(next().begin,
                           fmt::format("a formula nests at most {} deep, its constants "
                                       "included; flatten it",
                                       deepest_formula));
    }
    const int node = (this->*part)();
    --depth_;
    return node;
  }

  int alternatives() {
    int node = conjunction();
    while (take("or")) {
      node = graph_->apply(Operation::either, node, conjunction());
    }
    return node;
  }

  int conjunction() {
    int node = negation();
    while (take("and")) {
      node = graph_->apply(Operation::both, node, negation());
    }
    return node;
  }

  int negation() {
    if (!take("not")) {
      return comparisons();
    }
    const int operand = nested(&FormulaParser::negation);
    return graph_->apply(Operation::equal, operand, graph_->number(0));
  }

  /// As in mathematics, a < b < c says that both comparisons hold.
  int comparisons() {
    static const std::map<std::string, Operation> signs{
        {"<", Operation::less},     {"<=", Operation::at_most}, {">", Operation::less},
        {">=", Operation::at_most}, {"==", Operation::equal},   {"!=", Operation::unequal}};
    int left = sum();
    std::optional<int> all;
    for (auto sign = signs.find(next().word); sign != signs.end(); sign = signs.find(next().word)) {
      ++position_;
      const int right = sum();
      const int holds = sign->first.front() == '>' ? graph_->apply(sign->second, right, left)
                                                   : graph_->apply(sign->second, left, right);
      all = all ? graph_->apply(Operation::both, *all, holds) : holds;
      left = right;
    }
    return all.value_or(left);
  }

  int sum() {
    int node = product();
    for (bool adds = false; (adds = take("+")) || take("-");) {
      node = graph_->apply(adds ? Operation::add : Operation::subtract, node, product());
    }
    return node;
  }

  int product() {
    int node = signed_power();
    for (bool multiplies = false; (multiplies = take("*")) || take("/");) {
      node =
          graph_->apply(multiplies ? Operation::multiply : Operation::divide, node, signed_power());
    }
    return node;
  }

  /// -a^b is -(a^b), and a^b^c is a^(b^c).
  int signed_power() {
    if (take("+")) {
      return nested(&FormulaParser::signed_power);
    }
    if (take("-")) {
      return graph_->apply(Operation::negate, nested(&FormulaParser::signed_power));
    }
    const int base = term();
    return take("^") ? graph_->apply(Operation::power, base, nested(&FormulaParser::signed_power))
                     : base;
  }

  int term() {
    const Token& token = next();
    if (take("(")) {
      const int node = nested(&FormulaParser::alternatives);
      close(token);
      return node;
    }
    if (token.kind != Token::Kind::number && token.kind != Token::Kind::name) {
      refuse_next("a number, a name or (");
    }
    ++position_;
    if (token.kind == Token::Kind::number) {
      return graph_->number(token.value);
    }
    return next().word == "(" ? call(token) : named(token);
  }

  void close(const Token& opening) {
    if (next().kind == Token::Kind::end) {
      throw FormulaMistake(opening.begin, "this ( is never closed; add its )");
    }
    if (!take(")")) {
      refuse_next("an operator, or )");
    }
  }

  int named(const Token& name) {
    const Meaning meaning = names_->look_up(name, depth_);
    if (!meaning.written_out.empty()) {
      write_out(name.begin, name.end, meaning.written_out);
    }
    return meaning.node;
  }

  int call(const Token& name) {
    const Token& opening = tokens_.at(position_++);
    std::vector<int> arguments;
    while (arguments.empty() ? next().word != ")" : take(",")) {
      arguments.push_back(nested(&FormulaParser::alternatives));
    }
    close(opening);
    if (name.word != "noise") {
      return call_in(*graph_, name, arguments);
    }
    if (arguments.empty()) {
      next_seed_ = mix_bits(next_seed_);
      const std::uint64_t seed = next_seed_ >> 34;
      arguments.push_back(graph_->number(static_cast<double>(seed)));
      write_out(opening.end, opening.end, std::to_string(seed));
    }
    std::ranges::copy(names_->place_keys(name), std::back_inserter(arguments));
    return noise_of(*graph_, arguments);
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int depth_;
  NameSource* names_;
  FormulaGraph* graph_;
  std::string written_out_;
  std::size_t copied_ = 0;  ///< the text before this is in `written_out_`
  std::uint64_t next_seed_ = 0;
};

}  // namespace

Meaning parse_formula(std::string_view text, std::string_view owner, int depth, NameSource& names,
                      FormulaGraph& graph) {
  if (text.size() > longest_formula) {
    throw FormulaMistake(
        0, fmt::format("a formula has at most {} characters; shorten it", longest_formula));
  }
  return FormulaParser(text, owner, depth, names, graph).whole();
}

}  // namespace lodestone::detail
