#pragma once

#include <filesystem>

#include "lodestone/input.hpp"

namespace lodestone::seismic {

/// The input that runs the case of an OpenSWPC parameter file. Keys that have no effect are among
/// its warnings, and errors in a value name the file's line.
Input read_openswpc(const std::filesystem::path& path);

}  // namespace lodestone::seismic
