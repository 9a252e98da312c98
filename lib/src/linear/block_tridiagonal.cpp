#include "lodestone/linear/block_tridiagonal.hpp"

#include <KokkosBatched_Util.hpp>
#include <KokkosBatched_Vector.hpp>
// The routines need the two headers above.
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_Serial_Impl.hpp>
#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_LU_Serial_Impl.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
#include <KokkosBatched_Trsm_Serial_Impl.hpp>
#include <array>
#include <stdexcept>

#include "lodestone/detail/runs.hpp"

namespace lodestone::linear {
namespace {

namespace batched = KokkosBatched;
using Plain = batched::Trans::NoTranspose;

/// A thread takes one line on a GPU, and a whole group in its vector lanes on a CPU.
constexpr int lines_at_once = detail::on_gpu ? 1 : LineEntries::group;
using Entry = std::conditional_t<detail::on_gpu, double,
                                 batched::Vector<batched::SIMD<double>, LineEntries::group>>;

LODESTONE_INLINE double lane_of(const Entry& entry, int lane) {
  return reinterpret_cast<const double*>(&entry)[lane];
}

/// A block or a column in registers. `Size` is 0 if it is known only at run time.
template <int Size, bool Square>
class Dense {
 public:
  LODESTONE_INLINE explicit Dense(int size) : size_(size) {}

  constexpr int rows() const { return Size > 0 ? Size : size_; }
  constexpr int columns() const { return Square ? rows() : 1; }
  LODESTONE_INLINE const Entry& operator()(int i, int j) const { return entries_[i * rows() + j]; }

  LODESTONE_INLINE auto view() {
    return Kokkos::View<Entry**, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>(entries_.data(),
                                                                               rows(), columns());
  }

  LODESTONE_INLINE void load(const double& first) {
    const int count = rows() * columns();
    LODESTONE_UNROLL
    for (std::int64_t n = 0; n < count; ++n) {
      entries_[n] = *reinterpret_cast<const Entry*>(&first + n * LineEntries::group);
    }
  }
  LODESTONE_INLINE void store(double& first) const {
    const int count = rows() * columns();
    LODESTONE_UNROLL
    for (std::int64_t n = 0; n < count; ++n) {
      *reinterpret_cast<Entry*>(&first + n * LineEntries::group) = entries_[n];
    }
  }

 private:
  static constexpr std::size_t room = Size > 0 ? Size : BlockTridiagonal::largest_size;
  std::array<Entry, Square ? room * room : room> entries_;
  int size_;
};

template <class Side, class Part, class Diagonal, class Factors, class Values>
LODESTONE_INLINE void divide(Factors& factors, Values& values) {
  batched::SerialTrsm<Side, Part, Plain, Diagonal, batched::Algo::Trsm::Unblocked>::invoke(
      1.0, factors.view(), values.view());
}

template <class Factors, class Values>
LODESTONE_INLINE void divide_by_lower(Factors& factors, Values& values) {
  divide<batched::Side::Left, batched::Uplo::Lower, batched::Diag::Unit>(factors, values);
}

template <class Side, class Factors, class Values>
LODESTONE_INLINE void divide_by_upper(Factors& factors, Values& values) {
  divide<Side, batched::Uplo::Upper, batched::Diag::NonUnit>(factors, values);
}

template <class Left, class Right>
LODESTONE_INLINE void subtract_product(Left& left, Right& right, Right& from) {
  batched::SerialGemm<Plain, Plain, batched::Algo::Gemm::Unblocked>::invoke(
      -1.0, left.view(), right.view(), 1.0, from.view());
}

template <int Size>
struct FactorLines {
  using Square = Dense<Size, true>;
  static constexpr double least_pivot = 1e-13;  ///< as a share of the entry that it came from

  LineEntries entries;
  std::int64_t lines;

  /// A bit for each lane that has lost a pivot.
  LODESTONE_INLINE unsigned lost_pivots(const Square& factors, std::int64_t line, int row) const {
    unsigned lost = 0;
    for (int i = 0; i < factors.rows(); ++i) {
      for (int lane = 0; lane < lines_at_once; ++lane) {
        const double pivot = simd::abs(lane_of(factors(i, i), lane));
        const double given = simd::abs(entries.block(line + lane, row, 0, i, i));
        lost |= pivot > least_pivot * given && pivot * 0 == 0 ? 0U : 1U << lane;
      }
    }
    return lost;
  }

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t n) const {
    const std::int64_t line = n * lines_at_once;
    Square diagonal(entries.size());
    Square upper(entries.size());
    Square lower(entries.size());
    unsigned lost = 0;
    diagonal.load(entries.block(line, 0, 0));
    for (int row = 0; row < entries.rows(); ++row) {
      batched::SerialLU<batched::Algo::LU::Unblocked>::invoke(diagonal.view());
      lost |= lost_pivots(diagonal, line, row);
      diagonal.store(entries.block(line, row, 0));
      if (row + 1 < entries.rows()) {
        upper.load(entries.block(line, row, 1));
        lower.load(entries.block(line, row + 1, -1));
        divide_by_lower(diagonal, upper);
        divide_by_upper<batched::Side::Right>(diagonal, lower);
        diagonal.load(entries.block(line, row + 1, 0));
        upper.store(entries.block(line, row, 1));
        lower.store(entries.block(line, row + 1, -1));
        subtract_product(lower, upper, diagonal);
      }
    }
    std::int64_t count = 0;
    for (int lane = 0; lane < lines_at_once && line + lane < lines; ++lane) {
      count += (lost >> lane) & 1U;
    }
    return count;
  }
};

template <int Size>
struct SolveLines {
  LineEntries entries;

  /// One substitution, from the first row (`Band` -1) or from the last (1).
  template <int Band>
  LODESTONE_INLINE void substitute(std::int64_t line) const {
    Dense<Size, true> coupling(entries.size());
    Dense<Size, true> factors(entries.size());
    Dense<Size, false> known(entries.size());
    Dense<Size, false> unknown(entries.size());
    for (int n = 0; n < entries.rows(); ++n) {
      const int row = Band < 0 ? n : entries.rows() - 1 - n;
      coupling.load(entries.block(line, row, Band));
      factors.load(entries.block(line, row, 0));
      unknown.load(entries.value(line, row));
      if (n > 0) {
        subtract_product(coupling, known, unknown);
      }
      if constexpr (Band < 0) {
        divide_by_lower(factors, unknown);
      } else {
        divide_by_upper<batched::Side::Left>(factors, unknown);
      }
      unknown.store(entries.value(line, row));
      known = unknown;
    }
  }

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    substitute<-1>(n * lines_at_once);
    substitute<1>(n * lines_at_once);
  }
};

/// Calls `run` with the size as a constant, or with 0 for one that has no kernels of its own.
template <int... Tuned, class Run>
void with_size(int size, const Run& run) {
  if (!((size == Tuned && (run(std::integral_constant<int, Tuned>{}), true)) || ...)) {
    run(std::integral_constant<int, 0>{});
  }
}

std::int64_t values_in(std::int64_t lines, int rows, int size) {
  if (lines < 0 || rows < 1 || size < 1 || size > BlockTridiagonal::largest_size) {
    throw std::invalid_argument("a line needs at least one row, and blocks of size 1 to 16");
  }
  return detail::divide_up(lines, LineEntries::group) * LineEntries::group * rows * size;
}

}  // namespace

BlockTridiagonal::BlockTridiagonal(std::int64_t lines, int rows, int size)
    : lines_(lines),
      rows_(rows),
      size_(size),
      blocks_("lodestone::linear::blocks", 3 * values_in(lines, rows, size) * size),
      values_("lodestone::linear::values", values_in(lines, rows, size)) {}

double BlockTridiagonal::bytes(std::int64_t lines, int rows, int size) {
  return (3.0 * size + 1) * sizeof(double) * static_cast<double>(values_in(lines, rows, size));
}

std::int64_t BlockTridiagonal::factor() const {
  std::int64_t lost = 0;
  with_size<1, 5, 9>(size_, [&](auto size) {
    lost = detail::reduce_items(
        "lodestone::linear::factor_lines", detail::divide_up(lines_, lines_at_once),
        std::int64_t{0}, FactorLines<decltype(size)::value>{entries(), lines_}, detail::Add{});
  });
  return lost;
}

void BlockTridiagonal::solve() const {
  with_size<1, 5, 9>(size_, [&](auto size) {
    Kokkos::parallel_for("lodestone::linear::solve_lines",
                         detail::flat_policy(detail::divide_up(lines_, lines_at_once)),
                         SolveLines<decltype(size)::value>{entries()});
  });
}

}  // namespace lodestone::linear
