#pragma once

// A sweep streams each line of a range through a pipeline, so that a chain of stencils along one
// axis needs no arrays between its links. The body is called at each position in turn and asks the
// cursor for what it computed one position earlier. It provides
//
//   struct Memory;                  what it carries from one position to the next
//   static constexpr int depth;     how many earlier positions its last result depends on
//   static constexpr int blocks;    GPU blocks of `sweep_block` threads to fit on a multiprocessor
//   void operator()(const Cursor<Axis>&, Memory&) const;
//
// Lines are cut into segments that overlap by `depth`. A result of that depth is produced exactly
// once; a shallower one may be produced twice, with the same value.

#include <array>

#include "lodestone/pack_loops.hpp"

namespace lodestone::simd {

inline constexpr int sweep_block = 128;

/// Where a sweep stands on its line.
template <int Axis, class Real = double>
struct Cursor {
  Index at;
  int start;  ///< the position along the axis where this segment began
  int end_x;
  int warp_lane = 0;

  /// False while no lane has seen `depth` earlier positions. The same for all lanes.
  LODESTONE_INLINE bool primed(int depth) const { return Axis == 0 || at[Axis] - start >= depth; }

  /// The lanes in the range that have seen `depth` earlier positions.
  LODESTONE_INLINE LanesOf<Real> lanes(int depth) const {
    return {at, Axis == 0 ? start + depth : at.x, primed(depth) ? end_x : at.x};
  }

  /// What `value` was one position earlier. Every lane must make the call.
  LODESTONE_INLINE PackOf<Real> previous(PackOf<Real>& memory, PackOf<Real> value) const {
    if constexpr (Axis == 0) {
      return from_lower_lane(memory, value, warp_lane);
    } else {
      const PackOf<Real> before = memory;
      memory = value;
      return before;
    }
  }
};

}  // namespace lodestone::simd

namespace lodestone::detail {

using simd::Cursor;
using simd::warp_size;

/// Cuts the positions [begin, end) into overlapping segments of nearly equal length.
struct Segments {
  int begin;
  int end;
  int depth;
  int count;
  int advance;

  Segments(int first, int past_last, int overlap, std::int64_t wanted, int shortest)
      : begin(first), end(past_last), depth(overlap) {
    const int results = std::max(end - begin - depth, 1);
    const std::int64_t pieces =
        std::clamp<std::int64_t>(wanted, 1, std::max(results / shortest, 1));
    advance = static_cast<int>(divide_up(results, pieces));
    count = static_cast<int>(divide_up(results, advance));
  }

  LODESTONE_INLINE int start(int n) const { return begin + n * advance; }
  LODESTONE_INLINE int stop(int n) const { return std::min(start(n) + advance + depth, end); }
};

/// A thread marches `group` neighbouring Packs along y or z, or one row along x on a CPU.
template <int Axis, class Real, class Body>
struct MarchingSweep {
  static constexpr int width = simd::width_of<Real>;
  /// A CPU streams along x between steps, with the group's memory in its cache.
  static constexpr int group = on_gpu || Axis == 0 ? 1 : 136 / simd::width;
  /// Along z it takes several rows, since each step lands on new pages of memory.
  static constexpr int rows = on_gpu || Axis != 2 ? 1 : 4;

  Range range;
  Segments segments;
  Index grid;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    [[maybe_unused]] const std::conditional_t<simd::is_narrow<Real>, simd::FlushSubnormals, int>
        flush{};
    const Index item = unflatten(n, grid);
    const int start = segments.start(item[Axis]);
    const int stop = segments.stop(item[Axis]);
    Index at = range.begin + Index{item.x * group * width, item.y * rows, item.z};
    std::array<typename Body::Memory, std::size_t{group} * rows> memory;  // cleared as needed
    if constexpr (Axis == 0) {
      memory[0] = typename Body::Memory{};
      for (at.x = start; at.x < stop; at.x += width) {
        body(Cursor<Axis, Real>{at, start, stop}, memory[0]);
      }
    } else {
      const int packs =
          group == 1 ? 1 : std::min(int{group}, (range.end.x - at.x + width - 1) / width);
      const int lines = rows == 1 ? 1 : std::min(int{rows}, range.end.y - at.y);
      for (int pack = 0; pack < packs * lines; ++pack) {
        memory[pack] = typename Body::Memory{};
      }
      LODESTONE_NO_UNROLL
      for (at[Axis] = start; at[Axis] < stop; ++at[Axis]) {
        for (int line = 0; line < lines; ++line) {
          for (int pack = 0; pack < packs; ++pack) {
            body(Cursor<Axis, Real>{at + Index{pack * width, line, 0}, start, range.end.x},
                 memory[line * packs + pack]);
          }
        }
      }
    }
  }
};

/// Along x a warp acts as one wide Pack. Rows are joined end to end, so that no lane idles.
template <class Real, class Body>
struct WarpSweep {
  Range range;
  int steps;
  Body body;

  constexpr int advance() const { return steps * warp_size - Body::depth; }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const int lane = static_cast<int>(thread % warp_size);
    const Index extent = range.extent();
    Index at = range.begin + unflatten(thread / warp_size * advance() + lane, extent);
    typename Body::Memory memory{};
    LODESTONE_NO_UNROLL
    for (int seen = lane; seen < steps * warp_size; seen += warp_size) {
      const bool inside = at.z < range.end.z;
      const Index safe{at.x, at.y, inside ? at.z : range.begin.z};
      const int start = std::max(range.begin.x, at.x - seen);
      body(Cursor<0, Real>{safe, start, inside ? range.end.x : at.x, lane}, memory);
      for (at.x += warp_size; at.x >= range.end.x; at.x -= extent.x) {
        if (++at.y == range.end.y) {
          at.y = range.begin.y;
          ++at.z;
        }
      }
    }
  }
};

}  // namespace lodestone::detail

namespace lodestone::simd {

/// Streams every line of `range` along `Axis` through `body`.
template <int Axis, class Real = double, class Body>
void sweep(const char* label, const Range& range, const Body& body) {
  using Bounds = Kokkos::LaunchBounds<sweep_block, Body::blocks>;
  // Several work items for each thread that the device runs at once, to even out the last round.
  const std::int64_t threads = ExecutionSpace().concurrency();
  const std::int64_t wanted = on_gpu || threads == 1 ? threads : 8 * threads;
  if constexpr (on_gpu && Axis == 0) {
    const auto steps = static_cast<int>(std::clamp<std::int64_t>(range.size() / wanted, 4, 16));
    const detail::WarpSweep<Real, Body> kernel{range, steps, body};
    const std::int64_t warps = divide_up(range.size(), kernel.advance());
    Kokkos::parallel_for(label, flat_policy<Bounds>(warps * warp_size), kernel);
  } else {
    using Kernel = detail::MarchingSweep<Axis, Real, Body>;
    Index grid = range.extent();
    grid.x = static_cast<int>(divide_up(grid.x, Kernel::group * Kernel::width));
    grid.y = static_cast<int>(divide_up(grid.y, Kernel::rows));
    grid[Axis] = 1;
    const int shortest = Axis == 0 ? 256 : (on_gpu ? 8 : 32);
    const detail::Segments segments(range.begin[Axis], range.end[Axis], Body::depth,
                                    divide_up(wanted, Range{{}, grid}.size()), shortest);
    grid[Axis] = segments.count;
    Kokkos::parallel_for(label, flat_policy<Bounds>(Range{{}, grid}.size()),
                         Kernel{range, segments, grid, body});
  }
}

}  // namespace lodestone::simd
