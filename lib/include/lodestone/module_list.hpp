#pragma once

#include <algorithm>
#include <vector>

#include "lodestone/registry.hpp"

namespace lodestone {

/// The name of the module that the table `name` of `tables` sets up: that under its key `module`,
/// or else its own. So one module can serve under several names.
template <class Handle>
std::string module_of_table(const Registry<Handle>& registry, const Section& tables,
                            const std::string& name) {
  const Section own = tables.section(name);
  if (own.find<std::string>("module")) {
    return own.one_of("module", registry.names());
  }
  if (!registry.contains(name)) {
    std::string choices;
    for (const std::string& module : registry.names()) {
      choices += (choices.empty() ? "\"" : ", \"") + module + '"';
    }
    own.reject("module", "required, since no module has this table's name; give one of " + choices);
  }
  return name;
}

/// The tables that `key` lists. By default they are all those that the user gave.
template <class Handle>
std::vector<std::string> listed_tables(const Section& keys, const std::string& key,
                                       const Registry<Handle>& registry, const Section& tables) {
  std::vector<std::string> known = registry.names();
  std::ranges::copy_if(tables.tables(), std::back_inserter(known),
                       [&](const std::string& name) { return !registry.contains(name); });
  std::vector<std::string> names;
  for (const std::string& word : keys.get_with_new_tables(key, tables.tables(), tables)) {
    if (tables.section(word).is_text("module")) {
      known.push_back(word);  // a table of defaults is not among those that the user gave
    }
    names.push_back(keys.match(key, word, known));
    if (std::ranges::count(names, names.back()) > 1) {
      keys.reject(key,
                  "list " + names.back() +
                      " only once; to use a module twice, name it as `module` in a second table");
    }
  }
  return names;
}

/// The device modules that a key lists, for one kernel to call in turn.
template <class Module>
class ModuleList {
 public:
  /// Each is made from the table of its name in `tables`.
  ModuleList(const Section& keys, const std::string& key,
             const Registry<DevicePtr<Module>>& registry, const Section& tables) {
    for (const std::string& name : listed_tables(keys, key, registry, tables)) {
      modules_.push_back(
          registry.make(module_of_table(registry, tables, name), tables.section(name)));
    }
    on_device_ = Kokkos::View<DeviceRef<Module>*>("lodestone::module_list", modules_.size());
    const auto host = Kokkos::create_mirror_view(on_device_);
    std::ranges::transform(modules_, host.data(), &DevicePtr<Module>::device);
    Kokkos::deep_copy(on_device_, host);
  }

  int size() const { return static_cast<int>(modules_.size()); }
  bool empty() const { return modules_.empty(); }
  auto begin() const { return modules_.begin(); }
  auto end() const { return modules_.end(); }
  /// An array that only kernels may read.
  const DeviceRef<Module>* device() const { return on_device_.data(); }

 private:
  std::vector<DevicePtr<Module>> modules_;
  Kokkos::View<DeviceRef<Module>*> on_device_;
};

}  // namespace lodestone
