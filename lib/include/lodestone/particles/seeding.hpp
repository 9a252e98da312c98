#pragma once

// Placing particles in cells, in the same way on any ranks.

#include "lodestone/particles/store.hpp"
#include "lodestone/random.hpp"

namespace lodestone {

/// A number for a cell of this rank that no other cell of the mesh has.
LODESTONE_INLINE std::int64_t cell_number(const ParticleGrid& grid, Index at) {
  const Placement& own = grid.metric().placement(at);
  const Index first = (1 << (grid.finest_level() - own.level)) * (own.offset + at);
  return first.x + grid.cells(0, grid.finest_level()) *
                       (first.y + std::int64_t{grid.cells(1, grid.finest_level())} * first.z);
}

/// Point `n` of `count` that spread evenly over a cell, as shares of its widths. They make a grid
/// if the count is a square in two dimensions, or a cube in three.
LODESTONE_INLINE Vec3 even_point(const simd::Lattice& lattice, int n, int count) {
  const int dimensions = lattice.active(0) + lattice.active(1) + lattice.active(2);
  const auto side = static_cast<int>(std::round(std::pow(count, 1.0 / dimensions)));
  const bool is_grid = side * (dimensions > 1 ? side : 1) * (dimensions > 2 ? side : 1) == count;
  Vec3 point{0.5, 0.5, 0.5};
  for (int axis = 0, rest = n, used = 0; axis < 3; ++axis) {
    if (lattice.active(axis)) {
      // The inverses of the golden and the plastic ratio keep the later axes from lining up.
      const double step =
          used == 0 ? 1.0 / count : (used == 1 ? 0.6180339887498949 : 0.7548776662466927);
      const double place = 0.5 + (n - 0.5 * (count - 1)) * step;
      point[axis] = is_grid ? (rest % side + 0.5) / side : place - std::floor(place);
      rest /= side;
      ++used;
    }
  }
  return point;
}

/// The position at these shares of a cell's widths.
LODESTONE_INLINE Vec3 position_in_cell(const ParticleGrid& grid, Index at, Vec3 shares) {
  Vec3 position = grid.metric().position(at);
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.lattice().active(axis)) {
      const double lower = grid.metric().position(at, face(axis))[axis];
      position[axis] += (2 * shares[axis] - 1) * (position[axis] - lower);
    }
  }
  return position;
}

namespace detail {

template <class Count, class Make>
struct SeedCell {
  using value_type = std::int64_t;

  ParticleGrid grid;
  ParticleView view;
  Count count_in;
  Make make;
  double most;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& before, bool is_final) const {
    const Index at = unflatten_blocks(cell, grid.lattice().places().extent());
    const int count = count_in(at);
    for (int own = 0; own < count && is_final; ++own) {
      const auto n = static_cast<int>(before + own);
      view.id(n) = static_cast<double>(cell_number(grid, at)) * most + own;
      make(view, n, at, own, count);
    }
    before += count;
  }
};

template <class Count>
struct CountAsNumber {
  Count count_in;
  KOKKOS_FUNCTION double operator()(Index at) const { return count_in(at); }
};

}  // namespace detail

/// Collective. Replaces the particles by `count_in(Index cell)` in each cell, and gives them ids.
/// `make(view, n, cell, number in the cell, count in the cell)` must set all else of particle n.
template <class Count, class Make>
void seed_particles(Particles& particles, const ParticleGrid& grid, const Communicator& ranks,
                    const Count& count_in, const Make& make) {
  const char* label = "lodestone::particles::seed";
  const Range cells = grid.lattice().places();
  const detail::CountAsNumber<Count> number{count_in};
  const double most = ranks.reduce(max_over(label, cells, number), Reduction::max);
  particles.resize(0);
  particles.resize(static_cast<std::int64_t>(sum_over(label, cells, number)));
  Kokkos::parallel_scan(
      label, Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>(0, cells.size()),
      detail::SeedCell<Count, Make>{grid, particles.view(), count_in, make, most});
  particles.settle(grid, ranks);
}

}  // namespace lodestone
