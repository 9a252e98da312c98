#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "lodestone/device_ptr.hpp"
#include "lodestone/input.hpp"

namespace lodestone {

/// Maps names in the input to factories. `Handle` is a DevicePtr for device modules, or a
/// std::unique_ptr for host ones. Programs fill a registry by explicit calls, which no linker
/// drops.
template <class Handle>
class Registry {
 public:
  using Factory = std::function<Handle(const Section&)>;

  /// Registers a class that is constructed from its section of the input.
  template <class Module>
  void add(const std::string& name) {
    add(name, &construct<Module>);
  }

  void add(const std::string& name, Factory factory) {
    if (name.empty() ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
      throw std::invalid_argument("module name '" + name + "': use a-z, 0-9, _ and - only");
    }
    if (contains(name) && replaceable_.erase(name) == 0) {
      throw std::invalid_argument("module name '" + name + "' is taken: choose another");
    }
    factories_[name] = std::move(factory);
  }

  /// Lets `add` replace the modules registered so far. A library does so for its own, so that a
  /// new one cannot take the name of a program's.
  void allow_replacing() {
    for (const auto& entry : factories_) {
      replaceable_.insert(entry.first);
    }
  }

  bool contains(const std::string& name) const { return factories_.contains(name); }

  std::vector<std::string> names() const {
    std::vector<std::string> result;
    result.reserve(factories_.size());
    for (const auto& entry : factories_) {
      result.push_back(entry.first);
    }
    return result;
  }

  Handle make(const std::string& name, const Section& keys) const {
    if (!contains(name)) {
      throw std::invalid_argument("no module is registered as '" + name + "'");
    }
    return factories_.at(name)(keys);
  }

 private:
  template <class Module>
  static Handle construct(const Section& keys) {
    if constexpr (std::is_constructible_v<Handle, std::unique_ptr<Module>>) {
      return std::make_unique<Module>(keys);
    } else {
      return copy_for_device(Module(keys));
    }
  }

  std::map<std::string, Factory> factories_;
  std::set<std::string> replaceable_;
};

}  // namespace lodestone
