// The only file that sees toml++.

// In a debug build it would abort on some malformed text, just before reporting it.
#define TOML_ASSERT(condition) static_cast<void>(0)

#include <fmt/format.h>
#include <toml++/toml.h>

#include <regex>
#include <sstream>

#include "input/store.hpp"
#include "input/words.hpp"

namespace lodestone::detail {
namespace {

constexpr std::size_t longest_override = 4096;
constexpr std::ptrdiff_t most_dots = 1000;

Value to_value(const toml::node& node) {
  if (const auto* array = node.as_array()) {
    std::vector<Value> elements;
    for (const toml::node& element : *array) {
      elements.push_back(to_value(element));
    }
    return {std::move(elements)};
  }
  switch (node.type()) {
    case toml::node_type::boolean:
      return {node.as_boolean()->get()};
    case toml::node_type::integer:
      return {node.as_integer()->get()};
    case toml::node_type::floating_point:
      return {node.as_floating_point()->get()};
    case toml::node_type::string:
      return {node.as_string()->get()};
    default:
      return {};
  }
}

void flatten(const toml::node& node, const std::string& key, std::string_view origin,
             Entries& entries) {
  if (const auto* table = node.as_table()) {
    if (table->empty() && !key.empty()) {
      entries.emplace(key + ".", Entry{{}, fmt::format("{}:{}", origin, node.source().begin.line)});
    }
    for (const auto& [name, child] : *table) {
      flatten(child, (key.empty() ? "" : key + ".") + lower_case(name.str()), origin, entries);
    }
    return;
  }
  const std::string place = fmt::format("{}:{}", origin, node.source().begin.line);
  if (const auto [earlier, added] = entries.emplace(key, Entry{to_value(node), place}); !added) {
    throw InputError(fmt::format("{}: {} is also set at {} (letter case is ignored); keep one",
                                 place, key, earlier->second.origin));
  }
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text.substr(0, std::min<std::size_t>(text.find_first_of("\r\n"), 100));
}

/// toml++ recurses once for each part of a dotted key, without a limit of its own. A key ends, at
/// the latest, with its line or at a comma outside quotes.
void refuse_deep_keys(std::string_view text, std::string_view origin) {
  std::ptrdiff_t dots = 0;
  std::size_t line = 1;
  char quote = 0;
  for (std::size_t n = 0; n < text.size(); ++n) {
    const char letter = text[n];
    if (letter == '\n' || (letter == ',' && quote == 0)) {
      line += letter == '\n' ? 1 : 0;
      dots = 0;
      quote = 0;
    } else if (quote == '"' && letter == '\\' && text.substr(n + 1, 1) != "\n") {
      ++n;
    } else if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = letter == quote ? '\0' : letter;
    } else if (letter == '.' && ++dots > most_dots) {
      throw InputError(fmt::format("{}:{}: more than {} dots in one key or value; shorten it",
                                   origin, line, most_dots));
    }
  }
}

std::optional<toml::table> parse_value(const std::string& text) {
  try {
    toml::table table = toml::parse("value = " + text);
    return table.size() == 1 ? std::optional(std::move(table)) : std::nullopt;
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

/// A shell strips the quotes from ["outflow", "periodic"].
std::string quote_bare_words(const std::string& text) {
  static const std::regex bare_word(
      R"(([\[,=]\s*)(?!true\b|false\b)([A-Za-z_][\w-]*)(?=\s*[,\]}]))");
  return std::regex_replace(text, bare_word, "$1\"$2\"");
}

/// The same for a list of formulas, such as [2*pi, max(a, b), 1].
std::string quote_bare_formulas(const std::string& text) {
  std::string result;
  std::string element;
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : (letter == ')' ? -1 : 0);
    if (depth > 0 || std::string_view("[],").find(letter) == std::string_view::npos) {
      element += letter;
      continue;
    }
    const bool stands =
        element.find_first_not_of(" \t") == std::string::npos || parse_value(element);
    result += (stands ? element : "'" + element + "'") + letter;
    element.clear();
  }
  return result + element;
}

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos
             ? ""
             : std::string(text.substr(first, text.find_last_not_of(" \t") - first + 1));
}

struct TomlWriter {
  std::string operator()(std::monostate /*other*/) const { return "(a date or table)"; }
  std::string operator()(const std::string& text) const {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value<std::string>(text),
                                toml::format_flags::allow_unicode_strings);
    return out.str();
  }
  std::string operator()(const std::vector<Value>& elements) const {
    std::string text;
    for (const Value& element : elements) {
      text += (text.empty() ? "" : ", ") + to_toml(element);
    }
    return fmt::format("[{}]", text);
  }
  template <class Scalar>
  std::string operator()(Scalar value) const {
    return fmt::format("{}", value);
  }
};

}  // namespace

Entries parse_toml(std::string_view text, std::string_view origin) {
  refuse_deep_keys(text, origin);
  try {
    Entries entries;
    flatten(toml::parse(text), "", origin, entries);
    return entries;
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(
        fmt::format("{}:{}: {}\n  | {}\nThe input is TOML in UTF-8: key = value, with formulas and "
                    "words in \"quotes\", "
                    "numbers as 0.5 or 1e-3, and true or false in lower case",
                    origin, line, error.description(), line_of(text, line)));
  }
}

Entries parse_override(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string key = lower_case(trimmed(assignment.substr(0, equals)));
  if (equals == std::string_view::npos || key.empty() || assignment.size() > longest_override) {
    throw InputError(
        fmt::format("command line: '{:.100}' is not section.key=value of at most {} bytes",
                    assignment, longest_override));
  }
  const std::string text = trimmed(assignment.substr(equals + 1));
  std::optional<toml::table> table = parse_value(text);
  if (!table && text.find_first_of("[{") == 0) {
    table = parse_value(quote_bare_words(text));
  }
  if (!table && text.starts_with('[') && text.find_first_of("\"'") == std::string::npos) {
    table = parse_value(quote_bare_formulas(text));
  }
  if (!table) {
    return {{key, Entry{{text}, "command line"}}};
  }
  Entries entries;
  flatten(*table->get("value"), key, "command line", entries);
  for (auto& [name, entry] : entries) {
    entry.origin = "command line";
    if (name == key) {
      entry.typed = text;
    }
  }
  return entries;
}

std::string to_toml(const Value& value) { return std::visit(TomlWriter{}, value.data); }

}  // namespace lodestone::detail
