#include "lodestone/earlier_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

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

/// The attribute `input`, with `mesh.cells` taken from the shape of `field`.
Entries read_earlier_settings(const std::filesystem::path& path, const std::string& field) {
  namespace h5 = detail::h5;
  detail::wait_for_hdf5_jobs();
  const h5::Quiet quiet;
  const h5::Handle file = h5::open_for_reading(path);
  Entries entries = detail::parse_toml(h5::read_attribute<std::string>(file, "input"),
                                       path.string() + " (its input)");
  const h5::Handle space(H5Dget_space(h5::Handle(H5Dopen2(file, field.c_str(), H5P_DEFAULT))));
  if (std::array<hsize_t, 3> shape{}; H5Sget_simple_extent_ndims(space) == 3) {
    h5::check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
    entries.insert_or_assign(
        "mesh.cells",
        detail::parse_toml(fmt::format("cells = [{}, {}, {}]", shape[2], shape[1], shape[0]),
                           path.string() + " (its fields)")
            .at("cells"));
  }
  return entries;
}

/// A sliced axis is no longer stretched, and a coarsened one keeps only some of its listed faces.
void fit_stretching_to_snapshot(const std::filesystem::path& path, Entries& entries) {
  for (const std::string axis : {"x", "y", "z"}) {
    if (!has_dataset(path, axis + "_faces")) {
      continue;
    }
    const std::vector<double> faces = read_list(path, axis + "_faces");
    if (faces.size() == 2) {
      for (const char* table : {"mesh.stretch.", "mesh.focus.", "mesh.faces."}) {
        entries.erase(table + axis);
      }
    } else if (const auto listed = entries.find("mesh.faces." + axis); listed != entries.end()) {
      std::vector<Value> kept(faces.size());
      std::ranges::transform(faces, kept.begin(), [](double face) { return Value{face}; });
      listed->second.value = {std::move(kept)};
    }
  }
}

}  // namespace

struct EarlierRun::Settings {
  Entries entries;
};

EarlierRun::EarlierRun(const std::filesystem::path& file, const std::string& signature,
                       const std::string& field)
    : file_(file), settings_(std::make_shared<Settings>()) {
  Entries entries;
  try {
    entries = read_earlier_settings(file, field);
  } catch (const std::runtime_error&) {
    return;  // The check of the datasets names a file that cannot be read, and a restart needs
             // none.
  }
  if (entries.contains(signature)) {
    fit_stretching_to_snapshot(file, entries);
    settings_ = std::make_shared<Settings>(Settings{std::move(entries)});
  }
}

std::optional<std::string> EarlierRun::setting(const std::string& key) const {
  const auto found = settings_->entries.find(key);
  return found == settings_->entries.end() ? std::nullopt
                                           : std::optional(to_toml(found->second.value));
}

void EarlierRun::pass_on(const Input& input, std::vector<std::string> keys,
                         const std::vector<std::string>& except) const {
  keys.emplace_back("mesh.");  // but not its blocks, since the new run may have none
  for (const auto& [key, entry] : settings_->entries) {
    if (is_among(key, keys) && !is_among(key, except) && key != "mesh.block") {
      detail::InputStore::of(input).carried.emplace(key, entry);
    }
  }
}

void EarlierRun::require_same(const Input& input, const std::vector<std::string>& keys) const {
  const Entries& before = settings_->entries;
  if (before.empty()) {
    return;
  }
  const std::vector<std::string> grid{"mesh.geometry", "mesh.cells",  "mesh.lower", "mesh.upper",
                                      "mesh.stretch.", "mesh.focus.", "mesh.faces."};
  for (const auto& [key, entry] : detail::parse_toml(input.settings(), "settings")) {
    const auto was = before.find(key);
    const bool differs = was == before.end() ? is_among(key, grid)
                                             : (is_among(key, grid) || is_among(key, keys)) &&
                                                   !nearly_same(was->second.value, entry.value);
    if (differs) {
      input.section("").reject(
          key, fmt::format("the run that wrote {} had {:.200}; leave the key out, or start from a "
                           "copy of the file without its attribute 'input'",
                           file_.string(), setting(key).value_or("no such setting")));
    }
  }
}

}  // namespace lodestone
