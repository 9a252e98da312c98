#include "grid/plot3d.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include "grid/grids.hpp"

namespace lodestone::aero::detail {
namespace {

constexpr double most_points = 5e7;
constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 32;

/// A block as the file holds it: all of one coordinate, and then all of the next.
struct RawBlock {
  std::vector<double> sizes;
  std::vector<double> values;

  double points() const { return sizes[0] * sizes[1] * (sizes.size() == 3 ? sizes[2] : 1); }
  double needed() const { return points() * static_cast<double>(sizes.size()); }
  bool has_sizes() const {
    const auto whole = [](double n) { return n >= 1 && n == std::floor(n); };
    return (sizes.size() == 2 || sizes.size() == 3) && std::ranges::all_of(sizes, whole) &&
           points() <= most_points;
  }
};

/// Splits text into lines of numbers, as Fortran's list-directed input does.
class NumberLines {
 public:
  explicit NumberLines(std::string_view text)
      : rest_(text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text) {}

  /// Appends the next line that is not blank, up to `most` numbers in all. False at the end.
  bool read(std::vector<double>& numbers, double most) {
    constexpr std::string_view blanks = " \t,";
    const std::size_t before = numbers.size();
    while (!rest_.empty() && numbers.size() == before) {
      std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
      const std::size_t ending = rest_.substr(line.size()).starts_with("\r\n") ? 2 : 1;
      rest_.remove_prefix(std::min(line.size() + ending, rest_.size()));
      ++line_;
      for (auto start = line.find_first_not_of(blanks); start != std::string_view::npos;
           start = line.find_first_not_of(blanks)) {
        const std::string_view word = line.substr(start, line.find_first_of(blanks, start) - start);
        line.remove_prefix(start + word.size());
        append(word, numbers, most);
      }
    }
    return numbers.size() > before;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(fmt::format("line {}: {}", std::max<std::int64_t>(line_, 1), problem));
  }

 private:
  double number(std::string_view word) const {
    std::string text(word.substr(word.starts_with('+') ? 1 : 0));
    std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
      fail(fmt::format("'{}' is not a finite number; correct it", word.substr(0, 40)));
    }
    return value;
  }

  /// A word may be a number, or count*number.
  void append(std::string_view word, std::vector<double>& numbers, double most) const {
    const std::size_t star = word.find('*');
    const double count = star == std::string_view::npos ? 1 : number(word.substr(0, star));
    const double value = number(word.substr(star + 1));
    if (count < 1 || count != std::floor(count) ||
        static_cast<double>(numbers.size()) + count > most) {
      fail(
          "more numbers than expected; give one block without blanking, and its sizes on a line "
          "of their own");
    }
    numbers.insert(numbers.end(), static_cast<std::size_t>(count), value);
  }

  std::string_view rest_;
  std::int64_t line_ = 0;
};

RawBlock parse_text(std::string_view text) {
  NumberLines lines(text);
  RawBlock block;
  if (lines.read(block.sizes, 3) && block.sizes.size() == 1) {
    if (block.sizes[0] != 1) {
      lines.fail(fmt::format("the file has {} blocks; join them into one", block.sizes[0]));
    }
    block.sizes.clear();
    lines.read(block.sizes, 3);
  }
  if (!block.has_sizes()) {
    lines.fail("expected two or three whole numbers of points, and at most 5e7 points in all");
  }
  while (lines.read(block.values, block.needed())) {
  }
  if (static_cast<double>(block.values.size()) < block.needed()) {
    lines.fail(fmt::format("the file ends after {} of {} coordinates; write it again",
                           block.values.size(), block.needed()));
  }
  return block;
}

template <class T>
T value_at(std::string_view bytes, std::size_t place) {
  T value{};
  if (place + sizeof(T) <= bytes.size()) {
    std::memcpy(&value, bytes.data() + place, sizeof(T));
  }
  return value;
}

/// Tries each layout, and takes the one whose sizes explain the length of the file.
RawBlock parse_binary(std::string_view bytes) {
  for (unsigned layout = 0; layout < 16; ++layout) {
    const std::size_t mark = (layout & 1U) != 0 ? 0 : 4;
    const bool counts_blocks = (layout & 2U) == 0;
    const std::size_t width = (layout & 8U) != 0 ? 4 : 8;
    std::size_t place = counts_blocks ? 4 + 3 * mark : mark;
    RawBlock block;
    for (int axis = 0; axis < ((layout & 4U) != 0 ? 2 : 3); ++axis, place += 4) {
      block.sizes.push_back(value_at<std::int32_t>(bytes, place));
    }
    place += 2 * mark;
    if (!block.has_sizes() || (counts_blocks && value_at<std::int32_t>(bytes, mark) != 1) ||
        place + static_cast<std::size_t>(block.needed()) * width + mark != bytes.size()) {
      continue;
    }
    for (; place + mark < bytes.size(); place += width) {
      block.values.push_back(width == 4 ? value_at<float>(bytes, place)
                                        : value_at<double>(bytes, place));
      if (!std::isfinite(block.values.back())) {
        throw InputError(fmt::format("byte {}: a coordinate is not finite; correct it", place));
      }
    }
    return block;
  }
  throw InputError(fmt::format(
      "byte 0: the header does not explain the file's {} bytes; write one whole block of at most "
      "5e7 points, little-endian and without blanking",
      bytes.size()));
}

class FileGrid final : public Grid {
 public:
  FileGrid(Plot3d grid, double scale) : grid_(std::move(grid)), scale_(scale) {}

  Vec3 corner(Index at) const override {
    const Index n = grid_.points;
    return scale_ * grid_.corners[at.x + n.x * (at.y + static_cast<std::size_t>(n.y) * at.z)];
  }

 private:
  Plot3d grid_;
  double scale_;
};

Plot3d read_plot3d(const Section& keys) {
  const auto path = keys.require<std::string>("file");
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::string bytes(error || size > most_bytes ? 0 : size, '\0');
  if (bytes.empty() ||
      !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    keys.reject("file", "name a Plot3D file that can be read, is not empty, and is under 4 GiB");
  }
  try {
    return parse_plot3d(bytes);
  } catch (const InputError& problem) {
    keys.reject("file", fmt::format("{}, {}", path, problem.what()));
  }
}

}  // namespace

Plot3d parse_plot3d(std::string_view bytes) {
  const bool binary = bytes.substr(0, 16).find('\0') != std::string_view::npos;
  const RawBlock block = binary ? parse_binary(bytes) : parse_text(bytes);
  const auto size = [&](std::size_t axis) {
    return axis < block.sizes.size() ? static_cast<int>(block.sizes[axis]) : 1;
  };
  const bool in_xy = size(2) == 1;
  Plot3d grid{in_xy ? Index{size(0), 1, size(1)} : Index{size(0), size(1), size(2)}, {}};
  if (grid.points.x < 3 || grid.points.z < 3) {
    throw InputError("header: give at least 3 points along the wall and 3 away from it");
  }
  const auto count = static_cast<std::size_t>(block.points());
  for (std::size_t n = 0; n < count; ++n) {
    const double second = block.values[count + n];
    grid.corners.push_back(
        {block.values[n], in_xy ? 0 : second, in_xy ? second : block.values[2 * count + n]});
  }
  return grid;
}

std::unique_ptr<Grid> make_plot3d(const Section& keys) {
  Plot3d grid = read_plot3d(keys);
  const Index cells{grid.points.x - 1, std::max(grid.points.y - 1, 1), grid.points.z - 1};
  const std::string listed = fmt::format("[{}, {}, {}]", cells.x, cells.y, cells.z);
  keys.input().add_defaults("mesh.cells = " + listed);
  if (const Section mesh = keys.input().section("mesh"); mesh.require<Index>("cells") != cells) {
    mesh.reject("cells", "the grid file has " + listed + "; leave this key out");
  }
  if (const Section mesh = keys.input().section("mesh"); !mesh.has("boundary")) {
    mesh.reject("boundary", "name the boundaries of a grid from a file");
  }
  return std::make_unique<FileGrid>(std::move(grid), keys.get("scale", 1.0, positive));
}

}  // namespace lodestone::aero::detail
