#pragma once

// The whole public interface of lodestone::seismic.

#include <string>

#include "lodestone/core.hpp"
#include "lodestone/seismic/modules.hpp"
#include "lodestone/seismic/openswpc.hpp"

namespace lodestone::seismic {

/// Viscoelastic waves on a staggered grid, set up from `input` with the modules that it names.
SolverFactory solver(const Modules& modules = builtin_modules());

/// A program for run_app, which also takes OpenSWPC's input after `-i`.
App app(const std::string& name, const Modules& modules = builtin_modules());

}  // namespace lodestone::seismic
