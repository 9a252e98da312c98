#include "lodestone/earlier_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formula/tokens.hpp"
#include "input/store.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_queue.hpp"
#include "lodestone/read_dataset.hpp"

namespace lodestone {
namespace {

using detail::Entries;
using detail::Value;

/// Numbers that were typed to five figures count as the same.
constexpr double typed_precision = 1e-4;
constexpr int most_listed_faces = 10'000'000;

bool is_among(const std::string& key, const std::vector<std::string>& keys) {
  return std::ranges::any_of(keys, [&](const std::string& one) {
    return one.ends_with('.') ? key.starts_with(one) : key == one;
  });
}

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value.data)) {
    return static_cast<double>(*whole);
  }
  const auto* real = std::get_if<double>(&value.data);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

bool nearly_same(const Value& a, const Value& b) {
  const auto* list = std::get_if<std::vector<Value>>(&a.data);
  const auto* other_list = std::get_if<std::vector<Value>>(&b.data);
  if (list != nullptr && other_list != nullptr) {
    return std::ranges::equal(*list, *other_list, nearly_same);
  }
  const std::optional<double> number = number_in(a);
  const std::optional<double> other = number_in(b);
  return number && other ? std::abs(*number - *other) <= typed_precision * std::abs(*number)
                         : to_toml(a) == to_toml(b);
}

Entries read_earlier_settings(const std::filesystem::path& path) {
  namespace h5 = detail::h5;
  detail::wait_for_hdf5_jobs();
  const h5::Quiet quiet;
  return detail::parse_toml(h5::read_attribute<std::string>(h5::open_for_reading(path), "input"),
                            path.string() + " (its input)");
}

/// An input of its own, so that reading it leaves no trace among the new run's settings.
Input input_of(Entries entries) {
  Input input;
  detail::InputStore::of(input).given = std::move(entries);
  return input;
}

Mesh read_earlier_mesh(const Entries& entries) {
  const Input input = input_of(entries);
  std::vector<std::string> boundaries;
  for (const std::vector<std::string>& ends :
       input.section("mesh").get<std::vector<std::vector<std::string>>>("boundary", {})) {
    boundaries.insert(boundaries.end(), ends.begin(), ends.end());
  }
  return read_any_mesh(input, boundaries);
}

/// A snapshot that is coarsened or sliced, or holds a finer level, has other cells than its run.
Mesh read_stored_mesh(const std::filesystem::path& path, const std::string& field, Mesh mesh) {
  if (has_dataset(path, "next_index") || !has_dataset(path, field)) {
    return mesh;
  }
  if (const DatasetInfo info = describe_dataset(path, field); info.dimensions.size() == 3) {
    mesh.cells = AxisOrder(info.dimensions).shape();
  }
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& faces = mesh.faces.at(axis);
    if (const std::string name = fmt::format("{}_faces", "xyz"[axis]);
        mesh.stretched(axis) && has_dataset(path, name)) {
      faces = read_list(path, name);
    }
    if (!mesh.active(axis) || std::ssize(faces) != mesh.cells[axis] + 1) {
      faces.clear();
    }
  }
  return mesh;
}

template <class Number>
Value list_of(const std::vector<Number>& numbers) {
  std::vector<Value> list(numbers.size());
  std::ranges::transform(numbers, list.begin(), [](Number number) { return Value{number}; });
  return {std::move(list)};
}

void forget_stretching(Entries& entries, const std::string& axis) {
  for (const char* table : {"mesh.stretch.", "mesh.focus.", "mesh.faces."}) {
    entries.erase(table + axis);
  }
}

/// Makes the keys of [mesh] describe the mesh of the datasets.
void describe_stored_mesh(const Mesh& root, const Mesh& stored, const std::string& origin,
                          Entries& entries) {
  const Index cells = stored.cells;
  entries["mesh.cells"] = {list_of<std::int64_t>({cells.x, cells.y, cells.z}), origin};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(1, "xyz"[axis]);
    // A finer level halves its cells, and so no longer follows the formula of the stretching.
    const bool listed = entries.contains("mesh.faces." + name) || cells[axis] > root.cells[axis];
    if (listed || !stored.stretched(axis)) {
      forget_stretching(entries, name);
    }
    if (listed && stored.stretched(axis)) {
      entries["mesh.faces." + name] = {list_of(stored.faces.at(axis)), origin};
    }
  }
}

/// Faces for `cells` from `lower` to `upper`, which are spaced in the same way as `faces`.
std::vector<double> resampled(const std::vector<double>& faces, int cells, double lower,
                              double upper) {
  const std::int64_t before = std::ssize(faces) - 1;
  const bool same_ends = lower == faces.front() && upper == faces.back();
  std::vector<double> result;
  for (std::int64_t n = 0; n <= cells; ++n) {
    const std::int64_t cell = std::min(n * before / cells, before - 1);
    const double face = std::lerp(faces[cell], faces[cell + 1],
                                  static_cast<double>(n * before - cell * cells) / cells);
    const double share = (face - faces.front()) / (faces.back() - faces.front());
    result.push_back(same_ends ? face : std::lerp(lower, upper, share));
  }
  return result;
}

/// Drops or refits the stretching in `entries` where the user's own keys of [mesh] contradict it.
void fit_stretching_to_user(const Mesh& stored, const Input& input, Entries& entries) {
  const Section own = input_of(detail::InputStore::of(input).given).section("mesh");
  const Index cells = own.find<Index>("cells").value_or(stored.cells);
  const Vec3 lower = own.find<Vec3>("lower").value_or(stored.lower);
  const Vec3 upper = own.find<Vec3>("upper").value_or(stored.upper);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(1, "xyz"[axis]);
    const std::optional<double> ratio = own.section("stretch").find<double>(name);
    const auto listed = entries.find("mesh.faces." + name);
    const bool sound = cells[axis] > 1 && cells[axis] <= most_listed_faces;
    if (!sound || own.section("faces").has(name) ||
        (ratio && (*ratio <= 1 || listed != entries.end()))) {
      forget_stretching(entries, name);
    } else if (listed != entries.end()) {
      listed->second.value =
          list_of(resampled(stored.faces.at(axis), cells[axis], lower[axis], upper[axis]));
    }
  }
}

/// Whether a key of a run's settings can hold formulas.
bool takes_formulas(const std::string& key, const Entries& entries) {
  const auto module = entries.find(key.substr(0, key.rfind('.')) + ".module");
  return key.ends_with(".formula") || key.ends_with(".coefficient") ||
         (module != entries.end() && to_toml(module->second.value) == "\"formula\"");
}

void add_to_time(Value& value, double time) {
  if (auto* elements = std::get_if<std::vector<Value>>(&value.data)) {
    std::ranges::for_each(*elements, [&](Value& element) { add_to_time(element, time); });
  } else if (auto* text = std::get_if<std::string>(&value.data)) {
    std::vector<detail::Token> tokens = detail::split_formula(*text);
    std::ranges::reverse(tokens);
    for (const detail::Token& token : tokens) {
      if (token.word == "t" || token.word == "time") {
        text->replace(token.begin, token.end - token.begin, fmt::format("(t + {})", time));
      }
    }
  }
}

}  // namespace

struct EarlierRun::Settings {
  Entries entries;
  std::optional<Mesh> root;
  std::optional<Mesh> stored;
};

EarlierRun::EarlierRun(const std::filesystem::path& file, const std::string& signature,
                       const std::string& field)
    : file_(file), settings_(std::make_shared<Settings>()) {
  Entries entries;
  try {
    entries = read_earlier_settings(file);
  } catch (const std::runtime_error&) {
    return;  // The check of the datasets names a file that cannot be read, and a restart needs
             // none.
  }
  if (entries.contains(signature)) {
    const Mesh root = read_earlier_mesh(entries);
    const Mesh stored = read_stored_mesh(file, field, root);
    describe_stored_mesh(root, stored, file.string() + " (its fields)", entries);
    settings_ = std::make_shared<Settings>(Settings{std::move(entries), root, stored});
  }
}

std::optional<Mesh> EarlierRun::root_mesh() const { return settings_->root; }
std::optional<Mesh> EarlierRun::stored_mesh() const { return settings_->stored; }

std::optional<int> EarlierRun::sliced_axis() const {
  for (int axis = 0; axis < 3 && settings_->root; ++axis) {
    const auto slices = [&](const auto& entry) {
      return entry.first.starts_with("output.") &&
             entry.first.ends_with(fmt::format(".slice.{}", "xyz"[axis]));
    };
    if (settings_->root->active(axis) && !settings_->stored->active(axis) &&
        std::ranges::any_of(settings_->entries, slices)) {
      return axis;
    }
  }
  return std::nullopt;
}

std::optional<std::string> EarlierRun::setting(const std::string& key) const {
  const auto found = settings_->entries.find(key);
  return found == settings_->entries.end() ? std::nullopt
                                           : std::optional(to_toml(found->second.value));
}

std::set<std::string> EarlierRun::tables(const std::string& table) const {
  std::set<std::string> names;
  for (const auto& [key, entry] : settings_->entries) {
    const std::size_t first = table.size() + 1;
    if (const std::size_t dot = key.find('.', first);
        key.starts_with(table + ".") && dot != std::string::npos) {
      names.insert(key.substr(first, dot - first));
    }
  }
  return names;
}

std::map<std::string, double> EarlierRun::scalars() const {
  detail::wait_for_hdf5_jobs();
  const detail::h5::Quiet quiet;
  return detail::h5::read_scalars(detail::h5::open_for_reading(file_), "scalars");
}

void EarlierRun::pass_on(const Input& input, std::vector<std::string> keys,
                         const std::vector<std::string>& except, double elapsed) const {
  keys.emplace_back("mesh.");  // but not its blocks, since the new run may have none
  Entries entries = settings_->entries;
  if (settings_->stored) {
    fit_stretching_to_user(*settings_->stored, input, entries);
  }
  for (auto& [key, entry] : entries) {
    if (is_among(key, keys) && !is_among(key, except) && key != "mesh.block") {
      if (elapsed != 0 && takes_formulas(key, entries)) {
        add_to_time(entry.value, elapsed);
      }
      detail::InputStore::of(input).carried.emplace(key, entry);
    }
  }
}

void EarlierRun::refuse_change(const Input& input, const std::string& key) const {
  input.section("").reject(
      key, fmt::format("the run that wrote {} had {:.200}; leave the key out, or start from a "
                       "copy of the file without its attribute 'input'",
                       file_.string(), setting(key).value_or("no such setting")));
}

void EarlierRun::require_unchanged(const Input& input, const std::vector<std::string>& keys) const {
  const Entries& before = settings_->entries;
  for (const auto& [key, entry] : detail::parse_toml(input.settings(), "settings")) {
    const auto was = before.find(key);
    if (was != before.end() && is_among(key, keys) &&
        !nearly_same(was->second.value, entry.value)) {
      refuse_change(input, key);
    }
  }
}

void EarlierRun::require_same(const Input& input, const std::vector<std::string>& keys) const {
  const std::vector<std::string> grid{"mesh.geometry", "mesh.cells",  "mesh.lower", "mesh.upper",
                                      "mesh.stretch.", "mesh.focus.", "mesh.faces."};
  require_unchanged(input, grid);
  require_unchanged(input, keys);
  for (const auto& entry : detail::parse_toml(input.settings(), "settings")) {
    if (settings_->root && is_among(entry.first, grid) && !setting(entry.first)) {
      refuse_change(input, entry.first);
    }
  }
}

}  // namespace lodestone
