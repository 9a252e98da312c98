#pragma once

// The whole public interface of lodestone::mhd.

#include <memory>
#include <string>

#include "lodestone/core.hpp"
#include "lodestone/mhd/initial_state.hpp"
#include "lodestone/mhd/modules.hpp"
#include "lodestone/mhd/variables.hpp"

namespace lodestone::mhd {

/// MHD with constrained transport, set up from `input` with the modules that it names.
SolverFactory solver(const Modules& modules = builtin_modules());

/// A program for run_app, whose built-in case is the problem `default_problem`.
App app(const std::string& name, const std::string& default_problem,
        const Modules& modules = builtin_modules());

}  // namespace lodestone::mhd
