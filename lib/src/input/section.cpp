#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "formula/reader.hpp"
#include "input/store.hpp"
#include "input/words.hpp"
#include "lodestone/input.hpp"

namespace lodestone {
namespace {

using detail::Value;
using Path = std::filesystem::path;
using Words = std::vector<std::string>;

std::string describe(Bounds bounds) {
  std::string text;
  if (std::isfinite(bounds.lowest)) {
    text = fmt::format(" {} {}", bounds.excludes_lowest ? "above" : "at least", bounds.lowest);
  }
  if (std::isfinite(bounds.highest)) {
    text += fmt::format("{} at most {}", text.empty() ? "" : " and", bounds.highest);
  }
  return text.empty() ? text : "," + text;
}

/// How a type is read from a Value, written to one, and named in messages.
template <class T>
struct Type;

template <class T>
struct ExactType {
  static std::optional<T> read(const Value& value, Bounds /*unused*/) {
    const T* exact = std::get_if<T>(&value.data);
    return exact ? std::optional(*exact) : std::nullopt;
  }
  static Value write(const T& value) { return {value}; }
};

template <>
struct Type<bool> : ExactType<bool> {
  static std::string name() { return "true or false"; }
};

template <>
struct Type<std::string> : ExactType<std::string> {
  static std::string name() { return "a string in quotes"; }
};

/// The settings hold a path as it was typed.
template <>
struct Type<Path> {
  static std::string name() { return "a path in quotes"; }
  static Value write(const Path& path) { return {path.string()}; }
  static std::optional<Path> read(const Value& value, Bounds bounds) {
    return Type<std::string>::read(value, bounds);
  }
};

template <>
struct Type<double> {
  static std::string name() { return "a finite number"; }
  static Value write(double value) { return {value}; }
  static std::optional<double> read(const Value& value, Bounds bounds) {
    const auto* whole = std::get_if<std::int64_t>(&value.data);
    const std::optional<double> number =
        whole != nullptr ? static_cast<double>(*whole) : ExactType<double>::read(value, bounds);
    const bool accepted =
        number && std::isfinite(*number) && *number <= bounds.highest &&
        (bounds.excludes_lowest ? *number > bounds.lowest : *number >= bounds.lowest);
    return accepted ? number : std::nullopt;
  }
};

template <std::signed_integral T>
struct Type<T> {
  static std::string name() { return "a whole number"; }
  static Value write(T value) { return {std::int64_t{value}}; }
  static std::optional<T> read(const Value& value, Bounds bounds) {
    const std::optional<double> number = Type<double>::read(value, bounds);
    if (const auto* whole = std::get_if<std::int64_t>(&value.data); number && whole != nullptr) {
      return std::in_range<T>(*whole) ? std::optional(static_cast<T>(*whole)) : std::nullopt;
    }
    const bool fits = number && *number == std::trunc(*number) &&
                      std::abs(*number) < static_cast<double>(std::numeric_limits<T>::max());
    return fits ? std::optional(static_cast<T>(*number)) : std::nullopt;
  }
};

/// A lone element stands for a list of one.
template <class T>
struct Type<std::vector<T>> {
  static std::string name() { return "a list in [brackets], each " + Type<T>::name(); }
  static Value write(const std::vector<T>& list) {
    std::vector<Value> elements;
    elements.reserve(list.size());
    for (const T& element : list) {
      elements.push_back(Type<T>::write(element));
    }
    return {std::move(elements)};
  }
  static std::optional<std::vector<T>> read(const Value& value, Bounds bounds) {
    const auto* elements = std::get_if<std::vector<Value>>(&value.data);
    std::vector<T> list;
    for (const Value& element : elements != nullptr ? *elements : std::vector{value}) {
      const std::optional<T> converted = Type<T>::read(element, bounds);
      if (!converted) {
        return std::nullopt;
      }
      list.push_back(*converted);
    }
    return list;
  }
};

template <class T>
struct Type<Triple<T>> {
  static std::string name() { return "three values [x, y, z], each " + Type<T>::name(); }
  static Value write(const Triple<T>& t) { return Type<std::vector<T>>::write({t.x, t.y, t.z}); }
  static std::optional<Triple<T>> read(const Value& value, Bounds bounds) {
    const auto list = Type<std::vector<T>>::read(value, bounds);
    if (!list || list->size() != 3) {
      return std::nullopt;
    }
    return Triple<T>{(*list)[0], (*list)[1], (*list)[2]};
  }
};

template <class T>
constexpr bool is_numeric = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
template <class T>
constexpr bool is_numeric<Triple<T>> = is_numeric<T>;
template <class T>
constexpr bool is_numeric<std::vector<T>> = is_numeric<T>;

/// For a key whose value is not accepted as it stands, but may be once its formulas are worked out.
template <class T>
T read_formulas_of_constants(const Section& keys, std::string_view key, const Value& given,
                             Bounds bounds) {
  const std::string expected = "expected " + Type<T>::name() + describe(bounds);
  const Value numbers = detail::with_formulas_worked_out(
      keys, key, given, expected + ", or a formula of constants; ");
  if (const std::optional<T> value = Type<T>::read(numbers, bounds)) {
    return *value;
  }
  const std::string result = detail::to_toml(numbers);
  keys.reject(key, result == detail::to_toml(given)
                       ? expected
                       : fmt::format("{}, but this comes to {:.200}", expected, result));
}

bool holds(const detail::Entries& layer, const std::string& name) {
  const auto inner = layer.lower_bound(name + ".");
  return layer.contains(name) || (inner != layer.end() && inner->first.starts_with(name + "."));
}

}  // namespace

Section::Section(std::shared_ptr<detail::InputStore> store, std::string prefix)
    : store_(std::move(store)), prefix_(std::move(prefix)) {}

std::string Section::full_key(std::string_view key) const {
  return (prefix_.empty() ? "" : prefix_ + ".") + detail::lower_case(key);
}

Section Section::section(std::string_view name) const { return {store_, full_key(name)}; }

Input Section::input() const { return Input(store_); }

void Section::reject(std::string_view key, std::string_view remedy) const {
  const std::string name = full_key(key);
  if (const detail::Entry* entry = store_->find(name)) {
    throw InputError(fmt::format("{}: {} = {:.200}: {}", entry->origin, name,
                                 detail::to_toml(entry->value), remedy));
  }
  throw InputError(fmt::format("{}: {}", name, remedy));
}

template <class T>
std::optional<T> Section::find(std::string_view key, Bounds bounds) const {
  const std::string name = full_key(key);
  const detail::Entry* entry = store_->find(name);
  if (entry == nullptr) {
    store_->read.emplace(name, std::nullopt);
    return std::nullopt;
  }
  std::optional<T> value = Type<T>::read(entry->value, bounds);
  if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Path>) {
    value = value ? value : std::optional<T>(entry->typed);
  } else if constexpr (is_numeric<T>) {
    value = value ? *value : read_formulas_of_constants<T>(*this, key, entry->value, bounds);
  }
  if (!value) {
    reject(key, "expected " + Type<T>::name() + describe(bounds));
  }
  store_->read[name] = detail::to_toml(Type<T>::write(*value));
  if constexpr (std::is_same_v<T, Path>) {
    if (value->native().find('\0') != std::string::npos) {
      reject(key, "a path cannot hold a zero byte");
    }
    value = expand_home(*value);
    depends_on(key, *value);
  }
  return value;
}

template <class T>
T Section::get(std::string_view key, const T& fallback, Bounds bounds) const {
  const std::string name = full_key(key);
  store_->fallbacks[name] = detail::to_toml(Type<T>::write(fallback));
  if (const std::optional<T> value = find<T>(key, bounds)) {
    return *value;
  }
  store_->read[name] = store_->fallbacks[name];
  return fallback;
}

template <class T>
T Section::require(std::string_view key, Bounds bounds) const {
  if (const std::optional<T> value = find<T>(key, bounds)) {
    return *value;
  }
  const std::string name = full_key(key);
  for (const auto& [given, entry] : store_->given) {
    if (!store_->read.contains(given) && detail::edit_distance(given, name) <= 2) {
      throw InputError(fmt::format("{}: unknown key {}; did you mean {}, which is required?",
                                   entry.origin, given, name));
    }
  }
  reject(key, "required, but not in the input; give " + Type<T>::name() + describe(bounds));
}

std::string Section::match(std::string_view key, std::string_view word, const Words& names) const {
  std::string name = detail::lower_case(word);
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    const auto guess = detail::nearest(name, names);
    reject(key, fmt::format("'{:.100}' is not one of {}{}", word, fmt::join(names, ", "),
                            guess ? "; did you mean " + *guess + "?" : ""));
  }
  if (auto& setting = store_->read[full_key(key)]) {
    setting = detail::lower_case(*setting);
  }
  return name;
}

std::string Section::one_of(std::string_view key, const Words& names,
                            std::string_view fallback) const {
  const std::string word =
      fallback.empty() ? require<std::string>(key) : get(key, std::string(fallback));
  return match(key, word, names);
}

bool Section::has(std::string_view key) const {
  return holds(store_->given, full_key(key)) || holds(store_->carried, full_key(key));
}

bool Section::is_inherited(std::string_view key) const {
  return has(key) && !holds(store_->given, full_key(key));
}

bool Section::is_text(std::string_view key) const {
  const detail::Entry* entry = store_->find(full_key(key));
  return entry != nullptr && std::holds_alternative<std::string>(entry->value.data);
}

Section Section::fixed() const {
  store_->marks[prefix_] = true;
  return *this;
}

void Section::fix(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    store_->marks[full_key(key)] = true;
  }
}

void Section::allow_change(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    store_->marks[full_key(key)] = false;
  }
}

void Section::depends_on(std::string_view key, const Path& file) const {
  std::vector<Path>& files = store_->files[full_key(key)];
  if (std::ranges::count(files, file) == 0) {
    files.push_back(file);
  }
}

Words Section::tables() const {
  const std::string start = full_key("");
  std::set<std::string> names;
  for (const detail::Entries* layer : {&store_->given, &store_->carried}) {
    for (const auto& [key, entry] : *layer) {
      const std::size_t dot = key.find('.', start.size());
      if (key.starts_with(start) && dot != std::string::npos) {
        names.insert(key.substr(start.size(), dot - start.size()));
      }
    }
  }
  for (auto& [key, origin] : store_->empty_tables) {
    if (const std::size_t dot = key.find('.', start.size());
        key.starts_with(start) && dot != std::string::npos) {
      names.insert(key.substr(start.size(), dot - start.size()));
      origin = dot + 1 == key.size() ? "" : origin;
    }
  }
  return {names.begin(), names.end()};
}

Words Section::get_with_new_tables(std::string_view key, const Words& fallback,
                                   const Section& tables) const {
  Words words = get(key, fallback);
  if (store_->given.contains(full_key(key))) {
    return words;
  }
  for (const std::string& name : tables.tables()) {
    if (!tables.is_inherited(name) && std::ranges::count(words, name, detail::lower_case) == 0) {
      words.push_back(name);
    }
  }
  std::vector<detail::Value> list(words.size());
  std::ranges::transform(words, list.begin(),
                         [](const std::string& word) { return detail::Value{word}; });
  store_->read[full_key(key)] = detail::to_toml({list});
  return words;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define LODESTONE_KEY_TYPE(T)                                              \
  template std::optional<T> Section::find(std::string_view, Bounds) const; \
  template T Section::get(std::string_view, const T&, Bounds) const;       \
  template T Section::require(std::string_view, Bounds) const
// NOLINTEND(bugprone-macro-parentheses)

LODESTONE_KEY_TYPE(bool);
LODESTONE_KEY_TYPE(int);
LODESTONE_KEY_TYPE(std::int64_t);
LODESTONE_KEY_TYPE(double);
LODESTONE_KEY_TYPE(std::string);
LODESTONE_KEY_TYPE(Path);
LODESTONE_KEY_TYPE(Index);
LODESTONE_KEY_TYPE(Vec3);
LODESTONE_KEY_TYPE(std::vector<double>);
LODESTONE_KEY_TYPE(Words);
LODESTONE_KEY_TYPE(std::vector<Words>);

Path expand_home(const std::string& path) {
  if (!path.starts_with('~')) {
    return path;
  }
  const std::size_t end = std::min(path.find('/'), path.size());
  const std::string user = path.substr(1, end - 1);
  const char* home = user.empty() ? std::getenv("HOME") : nullptr;
  if (home == nullptr || *home == '\0') {
    const passwd* account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
    home = account != nullptr ? account->pw_dir : nullptr;
  }
  return home != nullptr ? home + path.substr(end) : path;
}

int read_precision(const Section& keys, int fallback) {
  const int bits = keys.get("precision", fallback);
  if (bits != 32 && bits != 64) {
    keys.reject("precision", "expected 32 or 64");
  }
  return bits;
}

}  // namespace lodestone
