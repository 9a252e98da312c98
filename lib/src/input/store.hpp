#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lodestone/input.hpp"

namespace lodestone::detail {

/// A TOML value. Dates and tables in arrays, which no key accepts, are the empty alternative.
struct Value {
  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<Value>> data;
};

struct Entry {
  Value value;
  std::string origin;  ///< "file:line", or "command line"
  /// What was typed after `=` in an override: `directory=2024` is still a name.
  std::optional<std::string> typed{};
  bool overrides = false;  ///< true if Input::set gave it
};

inline const std::string constants_prefix = "constants.";

class FormulaWatch;

/// By dotted key in lower case. The parser gives a table without keys as its name and a dot.
using Entries = std::map<std::string, Entry, std::less<>>;

Entries parse_toml(std::string_view text, std::string_view origin);
Entries parse_override(std::string_view assignment);
std::string to_toml(const Value& value);

/// The keys of an input in their order of precedence, and what has been read from them.
class InputStore {
 public:
  static InputStore& of(const Input& input) { return *input.store_; }
  static std::string key_in(const Section& table, std::string_view key) {
    return table.full_key(key);
  }

  const Entry* find(std::string_view key) const;
  /// Whether a restart must refuse a change to `key`. The mark nearest to the key decides.
  bool is_fixed(std::string_view key) const;

  /// Adds what the user has written, in place of any earlier values.
  void give(Entries entries);

  Entries given;
  /// The tables that the user gave without keys, by their name and a dot. Each has its origin until
  /// Section::tables has listed it.
  std::map<std::string, std::string> empty_tables;
  Entries carried;  ///< from a checkpoint
  Entries defaults;
  /// The settings of the checkpoint that the run resumes, whether or not they are carried.
  std::optional<Entries> resumed;
  std::vector<std::string> warnings;
  bool has_document = false;  ///< the user gave a whole input, not only overrides
  /// Each key read, with its value as TOML; none for an optional key left out.
  std::map<std::string, std::optional<std::string>> read;
  /// The value that each key takes when nobody gives it, as TOML.
  std::map<std::string, std::string> fallbacks;
  /// By key or table: true if it is fixed, and false if it is exempt from its table's mark.
  std::map<std::string, bool, std::less<>> marks;
  /// The paths that each key leads to, in the order in which they were read.
  std::map<std::string, std::vector<std::filesystem::path>> files;
  /// The constants that formulas have used, with their values as TOML.
  std::map<std::string, std::string> used_constants;
  std::weak_ptr<FormulaWatch> formula_watch;
};

}  // namespace lodestone::detail
