#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

struct JsonWriter {
  std::string operator()(double value) const {
    return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
  }
  std::string operator()(const std::string& text) const {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
      const bool plain = letter >= ' ' && letter != '"' && letter != '\\';
      quoted +=
          plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\u{:04x}", letter);
    }
    return quoted + '"';
  }
  std::string operator()(const Report& part) const { return part.json(); }
};

}  // namespace

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return 0.5 * (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]);
}

void Report::add(const std::string& name, double value) { entries_.push_back({name, value}); }
void Report::add(const std::string& name, const std::string& text) {
  entries_.push_back({name, text});
}
void Report::add(const std::string& name, const Report& part) { entries_.push_back({name, part}); }

void Report::add_samples(const std::string& name, const std::vector<double>& samples) {
  const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
  add(name, median(samples));
  add("spread", (*most - *least) / median(samples));
}

void Report::append(const Report& other) {
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
}

double Report::number(const std::string& name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return std::get<double>(entries_.at(found - entries_.begin()).value);
}

std::string Report::json() const {
  std::string text;
  for (const auto& [name, value] : entries_) {
    text += fmt::format("{}\"{}\": {}", text.empty() ? "" : ", ", name,
                        std::visit(JsonWriter{}, value));
  }
  return "{" + text + "}";
}

std::string Report::table(int indent) const {
  std::string text;
  for (const auto& [name, value] : entries_) {
    const std::string label = std::string(indent, ' ') + name;
    const auto* part = std::get_if<Report>(&value);
    text += part != nullptr ? label + "\n" + part->table(indent + 2)
                            : fmt::format("{:<44}{}\n", label, std::visit(JsonWriter{}, value));
  }
  return text;
}

}  // namespace bench
