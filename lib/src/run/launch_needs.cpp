#include <filesystem>

#include "run/command_line.hpp"
#include "run/launch.hpp"

namespace lodestone::detail {

LaunchNeeds foresee_needs(int argc, char** argv, const App& app) {
  try {
    CommandLine line = parse_command_line(argc, argv, app.name, app.summary, app.foreign_input);
    line.foreign_file.clear();  // its reader may count on MPI and Kokkos
    std::erase_if(line.arguments, [](const std::string& argument) {
      std::error_code ignored;
      return std::filesystem::is_other(argument, ignored);
    });
    const Section keys = complete_input(app, line.input(std::nullopt)).section("output");
    const bool writes = !line.check && keys.get("enabled", true);
    const int io_ranks = keys.get("io_ranks", 0, at_least(0));
    return {writes && io_ranks == 0 && keys.get("background", true), io_ranks};
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace lodestone::detail
