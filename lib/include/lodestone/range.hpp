#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace lodestone {

/// One value per axis. Axes are numbered 0, 1, 2 for x, y, z.
template <class T>
struct Triple {
  T x{};
  T y{};
  T z{};

  constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
  constexpr const T& operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  friend constexpr bool operator==(const Triple& a, const Triple& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  friend constexpr Triple operator+(const Triple& a, const Triple& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Triple operator-(const Triple& a, const Triple& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Triple operator*(const T& factor, const Triple& a) {
    return {factor * a.x, factor * a.y, factor * a.z};
  }
};

/// The indices of a cell in one of a rank's blocks. An offset between two cells has `block` = 0.
template <>
struct Triple<int> {
  int x{};
  int y{};
  int z{};
  int block{};

  constexpr int& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
  constexpr const int& operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  /// A structured binding names x, y and z, as that of any Triple does.
  template <std::size_t Axis>
  constexpr int& get() & {
    return (*this)[Axis];
  }
  template <std::size_t Axis>
  constexpr int&& get() && {
    return std::move((*this)[Axis]);
  }
  template <std::size_t Axis>
  constexpr const int& get() const& {
    return (*this)[Axis];
  }

  friend constexpr bool operator==(const Triple& a, const Triple& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.block == b.block;
  }
  friend constexpr Triple operator+(const Triple& a, const Triple& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.block + b.block};
  }
  friend constexpr Triple operator-(const Triple& a, const Triple& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z, a.block - b.block};
  }
  /// The block stays the same.
  friend constexpr Triple operator*(const int& factor, const Triple& a) {
    return {factor * a.x, factor * a.y, factor * a.z, a.block};
  }
};

using Index = Triple<int>;
using Vec3 = Triple<double>;

template <class T>
constexpr T dot(const Triple<T>& a, const Triple<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
constexpr Triple<T> cross(const Triple<T>& a, const Triple<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The offset of `count` cells along one axis.
constexpr Index along(int axis, int count = 1) {
  return {axis == 0 ? count : 0, axis == 1 ? count : 0, axis == 2 ? count : 0};
}

/// Where on a cell a value lives. Face and edge `at` are the lower ones of cell `at`.
enum class Place : std::uint8_t { cell, face_x, face_y, face_z, edge_x, edge_y, edge_z };

constexpr Place face(int normal_axis) { return static_cast<Place>(1 + normal_axis); }
constexpr Place edge(int parallel_axis) { return static_cast<Place>(4 + parallel_axis); }

/// 1 on the axes where `place` lies between cells, 0 where it is level with their centres.
constexpr Index stagger(Place place) {
  const int code = static_cast<int>(place);
  return code < 4 ? along(code - 1) : Index{1, 1, 1} - along(code - 4);
}

/// A box of indices: `begin` is inside it and `end` is not. It lies in each of the blocks from
/// `begin.block` to `end.block`, both included, which by default is the one block 0.
struct Range {
  Index begin;
  Index end;
  /// If it is not null, those numbers are positions in this device array of blocks.
  const int* listed_blocks = nullptr;

  constexpr Index extent() const { return end - begin; }
  constexpr int blocks() const { return end.block - begin.block + 1; }
  constexpr bool empty() const {
    return end.x <= begin.x || end.y <= begin.y || end.z <= begin.z || blocks() <= 0;
  }

  constexpr std::int64_t size() const {
    const Index n = extent();
    return empty() ? 0 : std::int64_t{n.x} * n.y * n.z * blocks();
  }

  /// Whatever the block.
  constexpr bool contains(Index at) const {
    return at.x >= begin.x && at.x < end.x && at.y >= begin.y && at.y < end.y && at.z >= begin.z &&
           at.z < end.z;
  }

  /// The index in the range that is nearest to `at`, in its block.
  constexpr Index nearest(Index at) const {
    return {std::min(std::max(at.x, begin.x), end.x - 1),
            std::min(std::max(at.y, begin.y), end.y - 1),
            std::min(std::max(at.z, begin.z), end.z - 1), at.block};
  }

  constexpr Range grown(Index margin) const {
    return {begin - margin, end + margin, listed_blocks};
  }
  constexpr Range shifted(Index offset) const {
    return {begin + offset, end + offset, listed_blocks};
  }

  /// The same range with new limits on one axis.
  constexpr Range with(int axis, int first, int past_last) const {
    return {begin + along(axis, first - begin[axis]), end + along(axis, past_last - end[axis]),
            listed_blocks};
  }

  /// The same box in one block, or in the blocks of another range.
  constexpr Range in_block(int block) const {
    return {{begin.x, begin.y, begin.z, block}, {end.x, end.y, end.z, block}};
  }
  constexpr Range in_blocks_of(const Range& other) const {
    return {{begin.x, begin.y, begin.z, other.begin.block},
            {end.x, end.y, end.z, other.end.block},
            other.listed_blocks};
  }

  /// Of the two boxes, in the blocks of this one.
  constexpr Range intersection(const Range& other) const {
    return {{std::max(begin.x, other.begin.x), std::max(begin.y, other.begin.y),
             std::max(begin.z, other.begin.z), begin.block},
            {std::min(end.x, other.end.x), std::min(end.y, other.end.y),
             std::min(end.z, other.end.z), end.block},
            listed_blocks};
  }

  friend constexpr bool operator==(const Range& a, const Range& b) {
    return a.begin == b.begin && a.end == b.end && a.listed_blocks == b.listed_blocks;
  }
};

/// The groups that hold `count` items.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t group) {
  return (count + group - 1) / group;
}

/// Element `n` of a box of this extent, x fastest.
constexpr Index unflatten(std::int64_t n, Index extent) {
  if ((n >> 32) == 0) {  // 64-bit division is several times slower on a GPU
    const auto small = static_cast<std::uint32_t>(n);
    const auto nx = static_cast<std::uint32_t>(extent.x);
    const auto ny = static_cast<std::uint32_t>(extent.y);
    const std::uint32_t row = small / nx;
    return {static_cast<int>(small % nx), static_cast<int>(row % ny), static_cast<int>(row / ny)};
  }
  const std::int64_t row = n / extent.x;
  return {static_cast<int>(n % extent.x), static_cast<int>(row % extent.y),
          static_cast<int>(row / extent.y)};
}

/// The same for the extent of a Range, whose boxes follow each other block by block.
constexpr Index unflatten_blocks(std::int64_t n, Index extent) {
  Index at = unflatten(n, extent);
  if (extent.block > 0) {
    at.block = static_cast<int>(static_cast<unsigned>(at.z) / static_cast<unsigned>(extent.z));
    at.z -= at.block * extent.z;
  }
  return at;
}

/// Calls `visit(Index)` on the host for each index of a range of one block, x fastest.
template <class Visit>
void visit_on_host(const Range& range, const Visit& visit) {
  for (int z = range.begin.z; z < range.end.z; ++z) {
    for (int y = range.begin.y; y < range.end.y; ++y) {
      for (int x = range.begin.x; x < range.end.x; ++x) {
        visit(Index{x, y, z});
      }
    }
  }
}

}  // namespace lodestone

template <>
struct std::tuple_size<lodestone::Index> : std::integral_constant<std::size_t, 3> {};

template <std::size_t Axis>
struct std::tuple_element<Axis, lodestone::Index> {
  using type = int;
};
