#pragma once

#include <cstring>

#include "lodestone/particles/cloud.hpp"

namespace lodestone {

/// Rounds terms so that their sum is exact, and so has the same bits in any order.
class ExactTerms {
 public:
  ExactTerms() = default;
  /// For sums up to `bound` in size. The terms keep about 48 bits of that.
  explicit ExactTerms(double bound)
      : offset_(bound > 0 && bound < 1e300 ? std::ldexp(1.5, std::ilogb(bound) + 5) : 0) {}

  constexpr double operator()(double term) const { return (term + offset_) - offset_; }
  /// The same for a product, which every kernel then rounds alike.
  LODESTONE_INLINE double operator()(double one, double other) const {
    return simd::mul_add(one, other, offset_) - offset_;
  }

  /// Rounded terms are whole multiples of this.
  constexpr double unit() const { return offset_ / 1.5 * 0x1p-52; }
  /// Whether a term is less than 2^`bits` units in size.
  LODESTONE_INLINE bool fits(double term, int bits) const {
    return simd::abs(term) <
           offset_ * (static_cast<double>(std::int64_t{1} << bits) * (0x1p-52 / 1.5));
  }
  /// The units in a rounded product that fits in 50 bits.
  LODESTONE_INLINE std::int64_t in_units(double one, double other) const {
    return bits_of(simd::mul_add(one, other, offset_)) - bits_of(offset_);
  }

 private:
  LODESTONE_INLINE static std::int64_t bits_of(double value) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  double offset_ = 0;
};

namespace detail {

/// A box of cells whose sums one team keeps in its scratch, which is far quicker than adding each
/// term to memory atomically. A GPU adds only 32-bit integers there, so each sum has two parts.
struct DepositWindow {
  static constexpr int particles = 512;  ///< of a team
  static constexpr int low_bits = 21;
  static constexpr int term_bits = 42;  ///< so that neither part can overflow
  /// Three bricks of a sort, and one more layer all round.
  static constexpr int cells =
      (3 * particle_brick.x + 2) * (particle_brick.y + 2) * (particle_brick.z + 2);

  Index first;
  Index extent;  ///< 0 for no window
  Index rim;     ///< the layers that a cloud covers round its own cell
  int* sums;

  /// Round the brick of `cell`, and as long along x as there is room for.
  LODESTONE_INLINE static DepositWindow round(Index cell, const simd::Lattice& lattice, int* sums) {
    constexpr Index brick = particle_brick;
    const Index rim{1, lattice.active(1) ? 1 : 0, lattice.active(2) ? 1 : 0};
    const int rows = 1 + rim.y * (brick.y + 1);
    const int planes = 1 + rim.z * (brick.z + 1);
    const int length = cells / (rows * planes);
    const Index corner = cell - Index{cell.x % brick.x, cell.y % brick.y, cell.z % brick.z};
    return {
        corner - Index{(length - brick.x) / 2, rim.y, rim.z}, {length, rows, planes}, rim, sums};
  }

  /// `place` counts from `first`.
  constexpr bool holds(Index place) const { return Range{{}, extent}.contains(place); }
  constexpr int slot_of(Index place) const {
    return place.x + extent.x * (place.y + extent.y * place.z);
  }

  LODESTONE_INLINE void add(int field, int slot, std::int64_t units) const {
    add_in_team(sums + (2 * field * cells + slot), static_cast<int>(units & ((1 << low_bits) - 1)));
    add_in_team(sums + ((2 * field + 1) * cells + slot), static_cast<int>(units >> low_bits));
  }
  constexpr double units_in(int field, int slot) const {
    return sums[2 * field * cells + slot] +
           (1 << low_bits) * static_cast<double>(sums[(2 * field + 1) * cells + slot]);
  }
};

template <std::size_t Count, class Body>
struct DepositTeam;

void clear_deposit(simd::Values values, int count, std::int64_t size);
void return_ghost_deposits(const ParticleGrid& grid, const Domain& domain, simd::Values values,
                           int count, int slid_cells);

}  // namespace detail

/// Sums of what particles give to cells, with the same bits on any ranks and threads. Make one,
/// which clears the fields, call `collect`, and then `finish`.
template <std::size_t Count>
class Deposit {
 public:
  using Amounts = std::array<double, Count>;

  /// What a kernel adds to.
  struct Sums {
    const Deposit& deposit;
    const ParticleGrid& grid;
    detail::DepositWindow window;

    /// Once for each particle. `amounts(side)` gives its amounts as the cells on that side of a
    /// shearing end see them; Cloud::each_slid_cell explains `side`.
    template <class Give>
    LODESTONE_INLINE void add(const Cloud& cloud, const Give& amounts) const {
      const Amounts usual = amounts(0);
      if (suits_window(cloud, usual)) {
        deposit.each_used([&](int n) { add_to_window(cloud, n, usual[n]); });
        return;
      }
      cloud.each_slid_cell(grid, deposit.slid_share_, [&](Index step, double row_weight, int side) {
        const Amounts seen = amounts(side);
        deposit.each_used([&](int n) {
          deposit.add_term(n, cloud.offset(step),
                           deposit.exact_[n](row_weight, cloud.column_weight(step.x) * seen[n]));
        });
      });
    }

    LODESTONE_INLINE bool suits_window(const Cloud& cloud, const Amounts& amounts) const {
      const Index own = cloud.place().cell - window.first;
      bool suits = own.block == 0 && window.holds(own - window.rim) &&
                   window.holds(own + window.rim) && !cloud.crosses_shearing_end(grid);
      deposit.each_used(
          [&](int n) { suits = suits && deposit.exact_[n].fits(amounts[n], window.term_bits); });
      return suits;
    }

    /// Along a collapsed x the outer columns add zeros.
    LODESTONE_INLINE void add_to_window(const Cloud& cloud, int field, double amount) const {
      const Index own = cloud.place().cell - window.first;
      cloud.each_row([&](Index step, double row_weight) {
        const int middle = window.slot_of(own + step);
        LODESTONE_UNROLL
        for (int dx = -1; dx <= 1; ++dx) {
          window.add(field, middle + dx,
                     deposit.exact_[field].in_units(row_weight, cloud.column_weight(dx) * amount));
        }
      });
    }
  };

  /// `fields` have the layout of the state, and two layers of ghosts if x is shearing. Only the
  /// first `used` take amounts. No cell's sum may exceed its field's bound, or the bits may differ.
  Deposit(const ParticleGrid& grid, const Fields& fields, const Amounts& bounds, Slide slide = {},
          int used = Count);

  /// Calls `body(int n, const Sums&)` on the device for each particle. `Teams` teams of 256 threads
  /// are to fit on a GPU's multiprocessor.
  template <int Teams = 4, class Body>
  void collect(const char* label, const ParticleGrid& grid, const Particles& particles,
               const Body& body) const {
    using Team = detail::DepositTeam<Count, Body>;
    if (particles.size() > 0) {
      detail::launch_teams<Team::threads, Teams,
                           2 * Count * detail::DepositWindow::cells * sizeof(int)>(
          label, static_cast<int>(divide_up(particles.size(), detail::DepositWindow::particles)), 1,
          Team{*this, grid, particles.view(), particles.size(), body});
    }
  }

  /// Collective. Moves what the ghosts have received to the cells that they stand for. What lies
  /// beyond a wall goes to the cell inside it.
  void finish(const ParticleGrid& grid, const Domain& domain) const {
    detail::return_ghost_deposits(grid, domain, values_, used_, slid_cells_);
  }

 private:
  template <std::size_t, class>
  friend struct detail::DepositTeam;

  template <class Visit>
  LODESTONE_INLINE void each_used(const Visit& visit) const {
    LODESTONE_UNROLL
    for (int n = 0; n < static_cast<int>(Count); ++n) {
      if (n < used_) {
        visit(n);
      }
    }
  }

  LODESTONE_INLINE void add_term(int field, std::int64_t offset, double term) const {
    if (on_gpu || has_threads_) {
      Kokkos::atomic_add(values_[field] + offset, term);
    } else {
      values_[field][offset] += term;
    }
  }

  simd::Values values_;
  std::array<ExactTerms, Count> exact_;
  int used_;
  int slid_cells_ = 0;
  double slid_share_ = 0;
  bool has_threads_;
};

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

namespace detail {

/// Takes consecutive particles, which after a sort lie near each other. A lone thread adds to
/// memory directly.
template <std::size_t Count, class Body>
struct DepositTeam {
  static constexpr int threads = on_gpu ? 256 : 1;

  Deposit<Count> deposit;
  ParticleGrid grid;
  ParticleView view;
  int size;
  Body body;

  LODESTONE_INLINE DepositWindow open_window(int particle, int* sums) const {
    for (int n = rank_in_team(); n < 2 * deposit.used_ * DepositWindow::cells; n += threads) {
      sums[n] = 0;
    }
    const Index cell = grid.locate(view.position(particle)).cell;
    wait_for_team();  // before any thread moves that particle
    return DepositWindow::round(cell, grid.lattice(), sums);
  }

  LODESTONE_INLINE void empty(const DepositWindow& window) const {
    for (int slot = rank_in_team(); slot < DepositWindow::cells; slot += threads) {
      const std::int64_t offset =
          grid.lattice().offset(window.first + unflatten(slot, window.extent));
      deposit.each_used([&](int n) {
        if (const double units = window.units_in(n, slot); units != 0) {
          deposit.add_term(n, offset, units * deposit.exact_[n].unit());
        }
      });
    }
  }

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(int team, int /*group*/, void* scratch) const {
    const int first = team * DepositWindow::particles;
    const int count = simd::min(size - first, +DepositWindow::particles);
    const bool has_window = on_gpu || deposit.has_threads_;
    const typename Deposit<Count>::Sums sums{
        deposit, grid,
        has_window ? open_window(first + count / 2, static_cast<int*>(scratch)) : DepositWindow{}};
    LODESTONE_NO_UNROLL
    for (int n = rank_in_team(); n < count; n += threads) {
      body(first + n, sums);
    }
    if (has_window) {
      wait_for_team();
      empty(sums.window);
    }
  }
};

}  // namespace detail
}  // namespace lodestone
