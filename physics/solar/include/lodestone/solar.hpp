#pragma once

// The whole public interface of lodestone::solar.

#include "lodestone/core.hpp"
#include "lodestone/solar/modules.hpp"

namespace lodestone::solar {

/// Radiative MHD of the Sun, set up from `input` with the modules that it names.
SolverFactory solver(const Modules& modules = builtin_modules());

/// A program for run_app, whose built-in case is a small box of granulation.
App app(const std::string& name, const Modules& modules = builtin_modules());

}  // namespace lodestone::solar
