#pragma once

#include <set>
#include <vector>

#include "lodestone/registry.hpp"

namespace lodestone {

/// The device modules that a key lists, for one kernel to call in turn.
template <class Module>
class ModuleList {
 public:
  /// Each is made from the table of its name in `tables`.
  ModuleList(const Section& keys, const std::string& key,
             const Registry<DevicePtr<Module>>& registry, const Section& tables) {
    std::set<std::string> seen;
    for (const std::string& word : keys.get<std::vector<std::string>>(key, {})) {
      const std::string name = keys.match(key, word, registry.names());
      if (!seen.insert(name).second) {
        keys.reject(key, "list " + name + " only once");
      }
      modules_.push_back(registry.make(name, tables.section(name)));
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
