#include "io/seal.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <vector>

#include "io/plain_file.hpp"
#include "lodestone/error.hpp"

namespace lodestone::detail {
namespace {

constexpr std::string_view title = "Lodestone checkpoint\n";
constexpr std::int64_t buffer_bytes = 1 << 20;

std::string length_line(std::int64_t size) { return fmt::format("{}bytes {}\n", title, size); }

uLong crc_of(const PlainFile& file, std::int64_t begin, std::int64_t end) {
  std::vector<char> buffer(buffer_bytes);
  uLong crc = 0;
  for (; begin < end; begin += buffer_bytes) {
    const auto count = static_cast<uInt>(std::min(buffer_bytes, end - begin));
    file.read(begin, std::span(buffer).first(count));
    crc = crc32(crc, reinterpret_cast<const Bytef*>(buffer.data()), count);
  }
  return crc;
}

std::string expected_seal(const PlainFile& file, const Communicator& ranks) {
  const std::int64_t size = file.size();
  const std::int64_t share = (size - seal_bytes) / ranks.size() + 1;
  const auto start = [&](int rank) { return std::min(seal_bytes + rank * share, size); };
  std::vector<double> parts(static_cast<std::size_t>(ranks.size()));
  parts[ranks.rank()] =
      static_cast<double>(crc_of(file, start(ranks.rank()), start(ranks.rank() + 1)));
  ranks.reduce(parts, Reduction::sum);
  uLong crc = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    crc = crc32_combine(crc, static_cast<uLong>(parts[rank]), start(rank + 1) - start(rank));
  }
  std::string text = fmt::format("{}crc32 {:08x}\n", length_line(size), crc);
  text.resize(seal_bytes, '\0');
  return text;
}

}  // namespace

void seal(const std::filesystem::path& path, const Communicator& ranks) {
  const PlainFile file(path, PlainFile::Mode::update);
  const std::string text = expected_seal(file, ranks);
  if (ranks.rank() == 0) {
    file.write(0, text);
  }
  file.sync();
  ranks.barrier();
}

std::string find_damage(const std::filesystem::path& path, const Communicator& ranks) {
  if (!std::filesystem::is_regular_file(path)) {
    return "there is no such file";
  }
  const PlainFile file(path, PlainFile::Mode::read);
  std::string found(static_cast<std::size_t>(std::min(file.size(), seal_bytes)), '\0');
  file.read(0, found);
  if (!found.starts_with(title)) {
    return "it is not a Lodestone checkpoint, or its start is damaged";
  }
  if (!found.starts_with(length_line(file.size()))) {
    return fmt::format("it is truncated or damaged: {} bytes is not its recorded length",
                       file.size());
  }
  return found == expected_seal(file, ranks) ? "" : "it is damaged: its checksum does not match";
}

}  // namespace lodestone::detail
