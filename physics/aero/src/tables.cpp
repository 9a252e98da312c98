#include "tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

namespace lodestone::aero::detail {

std::optional<std::filesystem::path> output_folder(const Input& input) {
  const Section keys = input.section("output");
  if (!keys.get("enabled", true)) {
    return std::nullopt;
  }
  return keys.get<std::string>("directory", "out");
}

void write_table(const std::filesystem::path& path, const std::vector<std::string>& columns,
                 const std::vector<double>& values) {
  std::ofstream file(path);
  file << fmt::format("{}\n", fmt::join(columns, ","));
  for (std::size_t n = 0; n < values.size(); ++n) {
    file << fmt::format("{}{}", values[n], (n + 1) % columns.size() == 0 ? '\n' : ',');
  }
  file.close();
  if (!file) {
    throw RunError("cannot write " + path.string());
  }
}

}  // namespace lodestone::aero::detail
