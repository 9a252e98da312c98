#pragma once

#include "formula/parser.hpp"
#include "input/store.hpp"

namespace lodestone::detail {

/// The shorthands with these names and an axis tell places apart for `noise`. No text can spell
/// them.
inline const std::string place_key_prefix = "place ";

/// Reads the formulas of one key, whose names come from the input's [constants] and a vocabulary.
class FormulaReader final : private NameSource {
 public:
  FormulaReader(const Section& keys, std::string_view key, const Vocabulary& vocabulary);

  struct Result {
    Formula formula;
    Value setting;  ///< the number, or the text with its constants written out
  };

  /// `value` is the key's own, or else element `index` of its list. Throws an InputError, which
  /// begins with `expected` if the mistake is in this key.
  Result read(const Value& value, std::optional<std::size_t> index,
              const std::string& expected = "");

 private:
  Meaning look_up(const Token& name, int depth) override;
  std::vector<int> place_keys(const Token& call) override;

  Meaning meaning_of(const Value& value, const std::string& owner, int depth);
  Meaning constant_named(const Token& name, int depth);
  /// The node of a variable, a shorthand or pi.
  std::optional<int> builtin_named(const std::string& name);
  [[noreturn]] void refuse_unknown(const Token& name) const;

  Input input_;
  InputStore* store_;
  std::string key_;
  const Vocabulary* vocabulary_;
  FormulaGraph graph_;
  std::map<std::string, std::optional<Meaning>> constants_;  ///< empty while one is being read
  std::map<std::string, bool> capitals_;  ///< whether each constant was first typed with one
  bool in_shorthand_ = false;
};

/// `value`, with the number of each formula of constants in place of its text.
Value with_formulas_worked_out(const Section& keys, std::string_view key, const Value& value,
                               const std::string& expected);

/// Warns of each constant in the file that no formula uses, and refuses one that an override sets.
void report_unused_constants(const Input& input);

}  // namespace lodestone::detail
