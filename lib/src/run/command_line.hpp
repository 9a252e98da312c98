#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lodestone/input.hpp"

namespace lodestone::detail {

struct CommandLine {
  std::vector<std::string> arguments;  ///< an input file and overrides
  std::string foreign_file;
  std::string restart;
  bool check = false;
  bool list_modules = false;
  bool version = false;
  std::optional<std::string> help;

  Input input(const std::optional<ForeignInput>& foreign) const;
};

/// Throws an InputError for flags that it does not know.
CommandLine parse_command_line(int argc, char** argv, const std::string& name,
                               const std::string& summary,
                               const std::optional<ForeignInput>& foreign);

}  // namespace lodestone::detail
