#include "formula/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "input/words.hpp"
#include "lodestone/formula.hpp"

namespace lodestone::detail {
namespace {

constexpr std::string_view spaces = " \t\r\n";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

Token number_at(std::string_view text, std::size_t begin) {
  if (begin > 0 && text[begin] == '.' && is_in_name(text[begin - 1]) &&
      !is_digit(text[begin - 1])) {
    throw FormulaMistake(begin, "a name has no dot; write exp(x), say, with nothing before it");
  }
  Token token{.kind = Token::Kind::number, .begin = begin};
  const auto [end, error] =
      std::from_chars(text.data() + begin, text.data() + text.size(), token.value);
  if (error != std::errc{}) {
    throw FormulaMistake(begin, "write a number as 0.5 or 1e-3, of a size from 1e-308 to 1e308");
  }
  token.end = static_cast<std::size_t>(end - text.data());
  token.word = text.substr(begin, token.end - begin);
  return token;
}

Token name_at(std::string_view text, std::size_t begin) {
  const std::string_view rest = text.substr(begin);
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(rest, is_in_name) - rest.begin());
  const std::string word = lower_case(rest.substr(0, length));
  const bool logical = word == "and" || word == "or" || word == "not";
  return {logical ? Token::Kind::sign : Token::Kind::name,
          word,
          0,
          begin,
          begin + length,
          word.front() != rest.front()};
}

std::string advice_on(char letter) {
  switch (letter) {
    case '=':
      return "compare with ==; a named part of a formula goes in [constants]";
    case '%':
      return "write mod(a, b) for a remainder";
    case '?':
    case ':':
      return "write where(condition, a, b) for a choice";
    case '&':
    case '|':
      return "join conditions with and, or and not, and write abs(a) for a size";
    case '[':
    case '{':
      return "group with ( and ), and give each part of a list its own quotes";
    default:
      return "this character has no meaning in a formula; write it in ASCII, with + - * / ^ and pi";
  }
}

Token sign_at(std::string_view text, std::size_t begin) {
  static constexpr std::array<std::array<std::string_view, 2>, 18> signs{{{"**", "^"},
                                                                          {"<=", "<="},
                                                                          {">=", ">="},
                                                                          {"==", "=="},
                                                                          {"!=", "!="},
                                                                          {"&&", "and"},
                                                                          {"||", "or"},
                                                                          {"!", "not"},
                                                                          {"<", "<"},
                                                                          {">", ">"},
                                                                          {"+", "+"},
                                                                          {"-", "-"},
                                                                          {"*", "*"},
                                                                          {"/", "/"},
                                                                          {"^", "^"},
                                                                          {"(", "("},
                                                                          {")", ")"},
                                                                          {",", ","}}};
  for (const auto& [typed, meant] : signs) {
    if (text.substr(begin).starts_with(typed)) {
      return {Token::Kind::sign, std::string(meant), 0, begin, begin + typed.size()};
    }
  }
  throw FormulaMistake(begin, advice_on(text[begin]));
}

}  // namespace

std::vector<Token> split_formula(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = text.find_first_not_of(spaces); at != std::string_view::npos;
       at = text.find_first_not_of(spaces, tokens.back().end)) {
    if (is_digit(text[at]) || text[at] == '.') {
      tokens.push_back(number_at(text, at));
    } else {
      tokens.push_back(is_in_name(text[at]) ? name_at(text, at) : sign_at(text, at));
    }
  }
  tokens.push_back({.begin = text.size(), .end = text.size()});
  return tokens;
}

std::string point_at(const FormulaMistake& mistake, std::string_view text) {
  constexpr std::size_t reach = 50;
  const std::size_t first = mistake.place - std::min(mistake.place, reach);
  std::size_t end = std::min(text.size(), mistake.place + reach);
  while (end < text.size() && continues_character(text[end])) {
    ++end;
  }
  std::string shown(text.substr(first, end - first));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  return fmt::format("at character {}: {}\n  | {}\n  | {:>{}}", mistake.place + 1, mistake.what(),
                     shown, '^', mistake.place - first + 1);
}

}  // namespace lodestone::detail

bool lodestone::is_formula_name(std::string_view name) {
  return !name.empty() && !detail::is_digit(name.front()) && name == detail::lower_case(name) &&
         std::ranges::all_of(name, detail::is_in_name);
}
