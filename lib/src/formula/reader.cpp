#include "formula/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "formula/functions.hpp"
#include "input/words.hpp"

namespace lodestone::detail {
namespace {

std::vector<std::string> constant_names(const InputStore& store) {
  std::vector<std::string> names;
  for (const Entries* layer : {&store.given, &store.defaults}) {
    for (auto entry = layer->lower_bound(constants_prefix);
         entry != layer->end() && entry->first.starts_with(constants_prefix); ++entry) {
      names.push_back(entry->first.substr(constants_prefix.size()));
    }
  }
  return names;
}

std::string text_of(const Value& value) {
  const auto* text = std::get_if<std::string>(&value.data);
  return text != nullptr ? *text : to_toml(value);
}

}  // namespace

FormulaReader::FormulaReader(const Section& keys, std::string_view key,
                             const Vocabulary& vocabulary)
    : input_(keys.input()),
      store_(&InputStore::of(input_)),
      key_(InputStore::key_in(keys, key)),
      vocabulary_(&vocabulary) {}

FormulaReader::Result FormulaReader::read(const Value& value, std::optional<std::size_t> index,
                                          const std::string& expected) {
  const std::string element = index ? fmt::format("in element {}, ", *index + 1) : "";
  // Written out, a negative constant gains a sign and brackets, for which a restart must have room.
  const int depth = store_->given.contains(key_) ? 0 : -2;
  try {
    const Meaning meaning = meaning_of(value, key_ + element, depth);
    Formula formula;
    formula.nodes = graph_.extract(meaning.node);
    formula.source = fmt::format("{}: {}: {}\"{:.200}\"", store_->find(key_)->origin, key_, element,
                                 text_of(value));
    const std::optional<double> number = formula.constant();
    return {formula, number ? Value{*number} : Value{meaning.written_out}};
  } catch (const FormulaMistake& mistake) {
    input_.section("").reject(key_, expected + element + point_at(mistake, text_of(value)));
  }
}

Meaning FormulaReader::meaning_of(const Value& value, const std::string& owner, int depth) {
  Meaning meaning{};
  if (const auto* text = std::get_if<std::string>(&value.data)) {
    meaning = parse_formula(*text, owner, depth, *this, graph_);
  } else if (const auto* whole = std::get_if<std::int64_t>(&value.data)) {
    meaning.node = graph_.number(static_cast<double>(*whole));
  } else if (const auto* real = std::get_if<double>(&value.data)) {
    meaning.node = graph_.number(*real);
  } else if (const auto* truth = std::get_if<bool>(&value.data)) {
    meaning.node = graph_.number(*truth ? 1 : 0);
  } else {
    throw FormulaMistake(0, "expected one number, or one formula in quotes");
  }
  if (const double number = graph_.constant(meaning.node).value_or(0); !std::isfinite(number)) {
    throw FormulaMistake(
        0, fmt::format("this comes to {}; make it a finite number", std::abs(number)));
  }
  return meaning;
}

Meaning FormulaReader::look_up(const Token& name, int depth) {
  if (!in_shorthand_ && store_->find(constants_prefix + name.word) != nullptr) {
    if (std::ranges::count(vocabulary_->variables, name.word) > 0 ||
        vocabulary_->reserved.contains(name.word)) {
      throw FormulaMistake(
          name.begin,
          fmt::format("here '{0}' is both a variable and constants.{0}; rename the constant",
                      name.word));
    }
    if (capitals_.emplace(name.word, name.capital).first->second != name.capital) {
      throw FormulaMistake(
          name.begin,
          fmt::format("letter case is ignored, so both spellings would be constants.{}; spell "
                      "them alike, or rename the constant",
                      name.word));
    }
    return constant_named(name, depth);
  }
  const std::optional<int> node = builtin_named(name.word);
  if (!node) {
    refuse_unknown(name);
  }
  if (name.capital && (name.word == "t" || name.word == "r")) {
    throw FormulaMistake(
        name.begin,
        fmt::format(
            "letter case is ignored, so this would be {0}; write {0}, or a whole name such as {1}",
            name.word, name.word == "t" ? "temperature" : "r_cyl or r_sph"));
  }
  if (const auto caution = vocabulary_->cautions.find(name.word);
      !in_shorthand_ && caution != vocabulary_->cautions.end()) {
    input_.warn(key_ + ": " + caution->second);
  }
  return {*node};
}

Meaning FormulaReader::constant_named(const Token& name, int depth) {
  const std::string key = constants_prefix + name.word;
  const auto [entry, is_new] = constants_.try_emplace(name.word);
  std::optional<Meaning>& known = entry->second;
  const bool is_number = known && graph_.constant(known->node);
  if (is_number) {
    return *known;
  }
  if (!is_new && !known) {
    throw FormulaMistake(name.begin,
                         fmt::format("'{}' is defined by itself; break the circle", name.word));
  }
  if (depth >= deepest_formula) {
    throw FormulaMistake(
        name.begin,
        fmt::format("a formula nests at most {} deep, its constants included; flatten it",
                    deepest_formula));
  }
  const Value& value = store_->find(key)->value;
  try {
    Meaning meaning = meaning_of(value, key, depth + 1);
    const std::optional<double> number = graph_.constant(meaning.node);
    const std::string text = number ? fmt::format("{}", *number) : meaning.written_out;
    meaning.written_out = number && !std::signbit(*number) ? text : "(" + text + ")";
    store_->used_constants[key] = to_toml(number ? Value{*number} : value);
    return known.emplace(meaning);
  } catch (const FormulaMistake& mistake) {
    input_.section("").reject(
        key, fmt::format("as {} uses it, {}", key_, point_at(mistake, text_of(value))));
  }
}

std::optional<int> FormulaReader::builtin_named(const std::string& name) {
  const std::vector<std::string>& variables = vocabulary_->variables;
  if (const auto found = std::ranges::find(variables, name); found != variables.end()) {
    return graph_.variable(static_cast<int>(found - variables.begin()));
  }
  if (const auto found = vocabulary_->shorthands.find(name);
      found != vocabulary_->shorthands.end()) {
    const bool was_inside = std::exchange(in_shorthand_, true);
    const int node = parse_formula(found->second, name, 0, *this, graph_).node;
    in_shorthand_ = was_inside;
    return node;
  }
  return name == "pi" ? std::optional(graph_.number(std::numbers::pi)) : std::nullopt;
}

std::vector<int> FormulaReader::place_keys(const Token& call) {
  std::vector<int> nodes;
  for (const char axis : {'x', 'y', 'z'}) {
    if (const std::optional<int> node = builtin_named(place_key_prefix + axis)) {
      nodes.push_back(*node);
    }
  }
  if (nodes.empty()) {
    throw FormulaMistake(call.begin,
                         "noise varies from place to place, and this key cannot; leave it out");
  }
  return nodes;
}

void FormulaReader::refuse_unknown(const Token& name) const {
  if (std::ranges::count(function_names(), name.word) > 0) {
    throw FormulaMistake(name.begin, fmt::format("{0} is a function; write {0}(...)", name.word));
  }
  std::vector<std::string> known = constant_names(*store_);
  std::ranges::copy(vocabulary_->variables, std::back_inserter(known));
  for (const auto& shorthand : vocabulary_->shorthands) {
    known.push_back(shorthand.first);
  }
  known.emplace_back("pi");
  std::erase_if(known, [](const std::string& word) { return !is_formula_name(word); });
  // Any short name is close to any other, so those get the whole list.
  const auto guess = name.word.size() > 3 ? nearest(name.word, known) : std::nullopt;
  const std::string advice = guess ? "did you mean " + *guess + "?"
                                   : fmt::format("define it in [constants], or use one of {:.600}",
                                                 fmt::to_string(fmt::join(known, ", ")));
  throw FormulaMistake(name.begin, fmt::format("unknown name '{:.100}'; {}", name.word, advice));
}

Value with_formulas_worked_out(const Section& keys, std::string_view key, const Value& value,
                               const std::string& expected) {
  const Vocabulary none;
  FormulaReader reader(keys, key, none);
  const auto worked_out = [&](const Value& one, std::optional<std::size_t> index) {
    return std::holds_alternative<std::string>(one.data) ? reader.read(one, index, expected).setting
                                                         : one;
  };
  Value result = worked_out(value, std::nullopt);
  if (auto* elements = std::get_if<std::vector<Value>>(&result.data)) {
    for (std::size_t n = 0; n < elements->size(); ++n) {
      (*elements)[n] = worked_out((*elements)[n], n);
    }
  }
  return result;
}

void report_unused_constants(const Input& input) {
  const InputStore& store = InputStore::of(input);
  std::vector<std::string> used;
  used.reserve(store.used_constants.size());
  for (const auto& constant : store.used_constants) {
    used.push_back(constant.first.substr(constants_prefix.size()));
  }
  std::vector<std::string> unused;
  for (const auto& [key, entry] : store.given) {
    if (!key.starts_with(constants_prefix) || store.used_constants.contains(key)) {
      continue;
    }
    if (entry.overrides) {
      const auto guess = nearest(key.substr(constants_prefix.size()), used);
      input.section("").reject(
          key, guess
                   ? "no formula uses it; did you mean " + constants_prefix + *guess + "?"
                   : "no formula uses it; leave it out, or name the input file whose formulas do");
    }
    unused.push_back(key);
  }
  if (!unused.empty()) {
    input.warn(fmt::format("no formula uses {:.600}", fmt::to_string(fmt::join(unused, ", "))));
  }
}

}  // namespace lodestone::detail
