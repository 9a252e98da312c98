#include "cache.hpp"

#include <zlib.h>

#include <cstdlib>
#include <fstream>
#include <random>

namespace lodestone::eos::detail {
namespace {

namespace fs = std::filesystem;

std::streamsize bytes_of(const std::vector<double>& values) {
  return static_cast<std::streamsize>(values.size() * sizeof(double));
}

std::uint64_t checksum(const std::vector<double>& values) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size() * sizeof(double));
}

/// Under a name of its own first, since other ranks and runs may be doing the same.
void keep(const fs::path& file, const std::vector<double>& values) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const fs::path partial = file.string() + "." + std::to_string(std::random_device()());
  const std::uint64_t sum = checksum(values);
  std::ofstream stream(partial, std::ios::binary);
  stream.write(reinterpret_cast<const char*>(values.data()), bytes_of(values));
  stream.write(reinterpret_cast<const char*>(&sum), sizeof sum);
  stream.close();
  if (stream) {
    fs::rename(partial, file, ignored);
  }
  fs::remove(partial, ignored);
}

}  // namespace

fs::path default_cache_folder() {
  if (const char* folder = std::getenv("XDG_CACHE_HOME"); folder != nullptr && *folder != '\0') {
    return fs::path(folder) / "lodestone";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? fs::path(home) / ".cache" / "lodestone" : fs::path();
}

std::vector<double> cached(const fs::path& file, std::size_t count,
                           const std::function<std::vector<double>()>& compute) {
  std::vector<double> values(count);
  std::uint64_t sum = 0;
  std::ifstream stream(file, std::ios::binary);
  stream.read(reinterpret_cast<char*>(values.data()), bytes_of(values));
  stream.read(reinterpret_cast<char*>(&sum), sizeof sum);
  if (!stream || sum != checksum(values)) {
    values = compute();
    keep(file, values);
  }
  return values;
}

}  // namespace lodestone::eos::detail
