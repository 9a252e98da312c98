#pragma once

// The whole public interface of lodestone::aero.

#include "lodestone/aero/modules.hpp"
#include "lodestone/core.hpp"

namespace lodestone::aero {

/// Implicit compressible flow or coupled diffusion equations, as `aero.equations` chooses.
SolverFactory solver(const Modules& modules = builtin_modules());

/// A program for run_app, whose built-in case is a sphere-cone at Mach 6.
App app(const std::string& name, const Modules& modules = builtin_modules());

}  // namespace lodestone::aero
