#pragma once

#include "lodestone/cloud/modules.hpp"

namespace lodestone::cloud::detail {

/// In metres.
inline constexpr double highest_top = 60e3;

void add_saturation(Registry<DevicePtr<Microphysics>>& registry);
void add_bulk(Registry<DevicePtr<Microphysics>>& registry);
void add_bins(Registry<DevicePtr<Microphysics>>& registry);
void add_shortwave(Registry<DevicePtr<Radiation>>& registry);
void add_longwave(Registry<DevicePtr<Radiation>>& registry);
void add_soundings(Registry<Sounding>& registry);

}  // namespace lodestone::cloud::detail
