#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lodestone::detail {

/// A mistake in the text of a formula, with its remedy.
struct FormulaMistake : std::runtime_error {
  FormulaMistake(std::size_t at, const std::string& remedy)
      : std::runtime_error(remedy), place(at) {}
  std::size_t place;  ///< in bytes from the start
};

struct Token {
  enum class Kind : std::uint8_t { number, name, sign, end };

  Kind kind = Kind::end;
  std::string word{};  ///< in lower case, and with ** as ^, && as and, || as or, and ! as not
  double value = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool capital = false;  ///< whether a name was typed with one first
};

/// The last token is the end. Throws a FormulaMistake.
std::vector<Token> split_formula(std::string_view text);

/// The message, and below it the part of the text round the mistake, with a mark under the place.
std::string point_at(const FormulaMistake& mistake, std::string_view text);

}  // namespace lodestone::detail
