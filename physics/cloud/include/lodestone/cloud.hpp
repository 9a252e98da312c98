#pragma once

// The whole public interface of lodestone::cloud.

#include "lodestone/cloud/columns.hpp"
#include "lodestone/cloud/modules.hpp"
#include "lodestone/cloud/moist_air.hpp"
#include "lodestone/core.hpp"

namespace lodestone::cloud {

/// A cloud-resolving model, set up from `input` with the modules that it names.
SolverFactory solver(const Modules& modules = builtin_modules());

/// A program for run_app, whose built-in case is a supercell.
App app(const std::string& name, const Modules& modules = builtin_modules());

}  // namespace lodestone::cloud
