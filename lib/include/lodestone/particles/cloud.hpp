#pragma once

// Between particles and cells. Both ways share the quadratic weights of a triangular-shaped cloud,
// which covers three cells of the particle's own level along each axis.

#include "lodestone/particles/store.hpp"

namespace lodestone {

/// The cells round a particle of this rank, and its share in each.
class Cloud {
 public:
  using Weights = std::array<double, 3>;

  LODESTONE_INLINE Cloud(const simd::Lattice& lattice, const Location& place)
      : lattice_(&lattice),
        place_(place),
        offset_(lattice.offset(place.cell)),
        x_(weights_along(0, place.within.x)),
        y_(weights_along(1, place.within.y)),
        z_(weights_along(2, place.within.z)) {}

  /// Of the cell that lies `step` from the particle's own, within each field.
  constexpr std::int64_t offset(Index step = {}) const {
    return offset_ + step.x + step.y * lattice_->step(1) + step.z * lattice_->step(2);
  }
  constexpr const Location& place() const { return place_; }

  /// A cell's weight is that of its column, `dx` along x, times that of its row.
  constexpr double column_weight(int dx) const { return x_[dx + 1]; }
  /// Calls `visit(step, weight)` for the middle of each row along x.
  template <class Visit>
  LODESTONE_INLINE void each_row(const Visit& visit) const {
    each_in_column({}, y_, visit);
  }

  /// The weighted mean of `values(offset) -> std::array<double, Count>`. It reads one layer of
  /// ghosts.
  template <std::size_t Count, class Read>
  LODESTONE_INLINE std::array<double, Count> mean_of(const Read& values) const {
    std::array<double, Count> sums{};
    each_row([&](Index middle, double row_weight) {
      each_column([&](int dx) {
        const std::array<double, Count> own = values(offset(middle) + dx);
        LODESTONE_UNROLL
        for (std::size_t n = 0; n < Count; ++n) {
          sums[n] = simd::mul_add(row_weight * column_weight(dx), own[n], sums[n]);
        }
      });
    });
    return sums;
  }

  /// The same for the first `Count` fields.
  template <std::size_t Count>
  LODESTONE_INLINE std::array<double, Count> mean(simd::Values fields) const {
    return mean_of<Count>([&](std::int64_t at) {
      std::array<double, Count> own;
      LODESTONE_UNROLL
      for (std::size_t n = 0; n < Count; ++n) {
        own[n] = fields[static_cast<int>(n)][at];
      }
      return own;
    });
  }

  LODESTONE_INLINE bool crosses_shearing_end(const ParticleGrid& grid) const {
    return side_of(grid, -1) != 0 || side_of(grid, 1) != 0;
  }

  /// Calls `visit(step, row_weight, side)` for each cell. `side` is -1 or 1 beyond the lower or the
  /// upper end of a shearing x, where the cells lie `slid_share` of a cell apart, and otherwise 0.
  template <class Visit>
  LODESTONE_INLINE void each_slid_cell(const ParticleGrid& grid, double slid_share,
                                       const Visit& visit) const {
    each_column([&](int dx) {
      const int side = side_of(grid, dx);
      Weights y = y_;
      Index middle = along(0, dx);
      if (side != 0) {
        const double within = place_.within.y + side * slid_share;
        const int rows = within < 0 ? -1 : (within > 1 ? 1 : 0);
        y = weights_along(1, within - rows);
        middle.y = lattice_->active(1) ? rows : 0;
      }
      each_in_column(middle, y, [&](Index step, double weight) { visit(step, weight, side); });
    });
  }

 private:
  /// `dx` if the column that far along x lies beyond a shearing end, and otherwise 0.
  LODESTONE_INLINE int side_of(const ParticleGrid& grid, int dx) const {
    if (grid.end(0, 0) != ParticleEnd::shearing) {
      return 0;
    }
    const int x = place_.cell.x + grid.metric().placement(place_.cell).offset.x + dx;
    return x < 0 || x >= grid.cells(0, place_.level) ? dx : 0;
  }

  LODESTONE_INLINE Weights weights_along(int axis, double within) const {
    const double lower = 0.5 * (1 - within) * (1 - within);
    const double upper = 0.5 * within * within;
    return lattice_->active(axis) ? Weights{lower, 1 - (lower + upper), upper} : Weights{0, 1, 0};
  }

  template <class Visit>
  LODESTONE_INLINE void each_column(const Visit& visit) const {
    LODESTONE_UNROLL
    for (int dx = -1; dx <= 1; ++dx) {
      if (dx == 0 || lattice_->active(0)) {
        visit(dx);
      }
    }
  }

  template <class Visit>
  LODESTONE_INLINE void each_in_column(Index middle, const Weights& y, const Visit& visit) const {
    LODESTONE_UNROLL
    for (int dz = -1; dz <= 1; ++dz) {
      LODESTONE_UNROLL
      for (int dy = -1; dy <= 1; ++dy) {
        if ((dz == 0 || lattice_->active(2)) && (dy == 0 || lattice_->active(1))) {
          visit(middle + Index{0, dy, dz}, z_[dz + 1] * y[dy + 1]);
        }
      }
    }
  }

  const simd::Lattice* lattice_;
  Location place_;
  std::int64_t offset_;
  Weights x_;
  Weights y_;
  Weights z_;
};

}  // namespace lodestone
