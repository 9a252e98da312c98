#pragma once

#include <string>
#include <string_view>

#include "formula/graph.hpp"
#include "formula/tokens.hpp"

namespace lodestone::detail {

/// Both hold with the constants written out.
inline constexpr std::size_t longest_formula = 10'000;
inline constexpr int deepest_formula = 64;

/// What a text or a name means.
struct Meaning {
  int node;
  /// A text with the same meaning that needs no [constants]. For a name it may be empty, which
  /// leaves the name as it is.
  std::string written_out{};
};

/// Where a parser learns what the names mean.
class NameSource {
 public:
  virtual ~NameSource() = default;

  /// `depth` is the nesting round the name. Throws a FormulaMistake if it has no meaning.
  virtual Meaning look_up(const Token& name, int depth) = 0;
  /// The nodes that tell one place from another, for the noise that `call` asks for.
  virtual std::vector<int> place_keys(const Token& call) = 0;
};

/// Parses `text`, which lies `depth` deep in another formula. `owner` names its key, from which
/// each `noise()` without arguments takes a seed of its own. Throws a FormulaMistake.
Meaning parse_formula(std::string_view text, std::string_view owner, int depth, NameSource& names,
                      FormulaGraph& graph);

}  // namespace lodestone::detail
