#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lodestone/solver.hpp"

namespace lodestone {

struct App {
  std::string name{};
  std::string summary{};
  SolverFactory make_solver{};
  /// TOML for the keys that the user leaves out: the built-in case.
  std::string defaults{};
  /// For `--list-modules`: the names that each key accepts.
  std::map<std::string, std::vector<std::string>> modules{};
  std::optional<ForeignInput> foreign_input{};
  /// As `defaults`, but only for a run that names no input file.
  std::string defaults_without_file{};
};

/// The input that the app would run: `given`, under the keys of the TOML text `overrides`, and over
/// the app's defaults. Errors in those keys will name `origin`.
Input complete_input(const App& app, Input given, std::string_view overrides = {},
                     std::string_view origin = {});

/// A whole program with the standard command line. Returns the exit status for `main`.
int run_app(int argc, char** argv, const App& app);

/// Runs `body` between the start and end of MPI and Kokkos, with a GPU or a share of the cores for
/// each rank of a node. Returns its result, or 2 after an InputError and 1 after any other
/// exception. An error that reaches only some ranks aborts the others.
int run_main(int argc, char** argv, const std::function<int()>& body);

/// The library's version, such as "0.1.0".
std::string version();

}  // namespace lodestone
