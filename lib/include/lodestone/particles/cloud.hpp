#pragma once

// Between particles and cells. Both ways share the quadratic weights of a triangular-shaped cloud,
// which covers three cells of the particle's own level along each axis.

#include "lodestone/particles/store.hpp"

namespace lodestone {

/// Rounds terms so that their sum is exact, and so has the same bits in any order.
class ExactTerms {
 public:
  ExactTerms() = default;
  /// For sums up to `bound` in size. The terms keep about 48 bits of that.
  explicit ExactTerms(double bound)
      : offset_(bound > 0 && bound < 1e300 ? std::ldexp(1.5, std::ilogb(bound) + 5) : 0) {}

  constexpr double operator()(double term) const { return (term + offset_) - offset_; }

 private:
  double offset_ = 0;
};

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

  /// Of the particle's own cell, within each field.
  constexpr std::int64_t offset() const { return offset_; }
  constexpr const Location& place() const { return place_; }

  /// The weighted mean of `values(offset) -> std::array<double, Count>`. It reads one layer of
  /// ghosts.
  template <std::size_t Count, class Read>
  LODESTONE_INLINE std::array<double, Count> mean_of(const Read& values) const {
    std::array<double, Count> sums{};
    each_column([&](int dx) {
      each_in_column(offset_ + dx, x_[dx + 1], y_, [&](std::int64_t at, double weight) {
        const std::array<double, Count> own = values(at);
        LODESTONE_UNROLL
        for (std::size_t n = 0; n < Count; ++n) {
          sums[n] = simd::mul_add(weight, own[n], sums[n]);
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

  /// Calls `visit(offset, weight, side)` for each cell. `side` is -1 or 1 beyond the lower or the
  /// upper end of a shearing x, where the cells lie `slid_share` of a cell apart, and otherwise 0.
  template <class Visit>
  LODESTONE_INLINE void each_cell(const ParticleGrid& grid, double slid_share,
                                  const Visit& visit) const {
    const bool shears = grid.end(0, 0) == ParticleEnd::shearing;
    const int x = shears ? place_.cell.x + grid.metric().placement(place_.cell).offset.x : 0;
    each_column([&](int dx) {
      const int side = shears && (x + dx < 0 || x + dx >= grid.cells(0, place_.level)) ? dx : 0;
      Weights y = y_;
      std::int64_t middle = offset_ + dx;
      if (side != 0) {
        const double within = place_.within.y + side * slid_share;
        const int rows = within < 0 ? -1 : (within > 1 ? 1 : 0);
        y = weights_along(1, within - rows);
        middle += rows * lattice_->step(1);
      }
      each_in_column(middle, x_[dx + 1], y,
                     [&](std::int64_t at, double weight) { visit(at, weight, side); });
    });
  }

 private:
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
  LODESTONE_INLINE void each_in_column(std::int64_t middle, double weight, const Weights& y,
                                       const Visit& visit) const {
    LODESTONE_UNROLL
    for (int dz = -1; dz <= 1; ++dz) {
      LODESTONE_UNROLL
      for (int dy = -1; dy <= 1; ++dy) {
        if ((dz == 0 || lattice_->active(2)) && (dy == 0 || lattice_->active(1))) {
          visit(middle + dy * lattice_->step(1) + dz * lattice_->step(2),
                weight * z_[dz + 1] * y[dy + 1]);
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

/// Sums of what particles give to cells, with the same bits on any ranks and threads. Make one,
/// which clears the fields, have a kernel `add` to it, and then call `finish`.
template <std::size_t Count>
class Deposit {
 public:
  using Amounts = std::array<double, Count>;

  /// `fields` have the layout of the state, and two layers of ghosts if x is shearing. Only the
  /// first `used` take amounts. No cell's sum may exceed its field's bound, or the bits may differ.
  Deposit(const ParticleGrid& grid, const Fields& fields, const Amounts& bounds, Slide slide = {},
          int used = Count);

  /// `amounts(side)` gives the particle's amounts as the cells on that side of a shearing end see
  /// them; Cloud::each_cell explains `side`.
  template <class Give>
  LODESTONE_INLINE void add(const ParticleGrid& grid, const Cloud& cloud,
                            const Give& amounts) const {
    cloud.each_cell(grid, slid_share_, [&](std::int64_t at, double weight, int side) {
      const Amounts own = amounts(side);
      LODESTONE_UNROLL
      for (int n = 0; n < static_cast<int>(Count); ++n) {
        if (n < used_) {
          add_term(values_[n] + at, exact_[n](weight * own[n]));
        }
      }
    });
  }

  /// Collective. Moves what the ghosts have received to the cells that they stand for. What lies
  /// beyond a wall goes to the cell inside it.
  void finish(const ParticleGrid& grid, const Domain& domain) const;

 private:
  LODESTONE_INLINE void add_term(double* sum, double term) const {
    if (on_gpu || has_threads_) {
      Kokkos::atomic_add(sum, term);
    } else {
      *sum += term;
    }
  }

  simd::Values values_;
  std::array<ExactTerms, Count> exact_;
  int used_;
  int slid_cells_ = 0;
  double slid_share_ = 0;
  bool has_threads_;
};

namespace detail {

void clear_deposit(simd::Values values, int count, std::int64_t size);
void return_ghost_deposits(const ParticleGrid& grid, const Domain& domain, simd::Values values,
                           int count, int slid_cells);

}  // namespace detail

template <std::size_t Count>
Deposit<Count>::Deposit(const ParticleGrid& grid, const Fields& fields, const Amounts& bounds,
                        Slide slide, int used)
    : values_(fields), used_(used), has_threads_(ExecutionSpace().concurrency() > 1) {
  std::ranges::transform(bounds, exact_.begin(), [](double bound) { return ExactTerms(bound); });
  if (grid.lattice().active(1)) {
    const double cells = std::remainder(slide.distance / grid.length(1), 1.0) * grid.cells(1, 0);
    slid_cells_ = static_cast<int>(std::round(cells));
    slid_share_ = cells - slid_cells_;
  }
  detail::clear_deposit(values_, used, fields.range().size());
}

template <std::size_t Count>
void Deposit<Count>::finish(const ParticleGrid& grid, const Domain& domain) const {
  detail::return_ghost_deposits(grid, domain, values_, used_, slid_cells_);
}

}  // namespace lodestone
