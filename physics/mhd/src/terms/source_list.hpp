#pragma once

#include "lodestone/box_list.hpp"
#include "lodestone/mhd/modules.hpp"
#include "lodestone/module_list.hpp"

namespace lodestone::mhd::detail {

using SourceList = Kokkos::View<DeviceRef<Source>*>;

/// The sources for which `is_chosen(const Source&)` holds, for a kernel to call in turn.
template <class Chosen>
SourceList list_on_device(const ModuleList<Source>& sources, const Chosen& is_chosen) {
  std::vector<DeviceRef<Source>> kept;
  for (const auto& source : sources) {
    if (is_chosen(source.host())) {
      kept.push_back(source.device());
    }
  }
  return upload("lodestone::mhd::sources", kept);
}

}  // namespace lodestone::mhd::detail
