#pragma once

#include "lodestone/linear/block_tridiagonal.hpp"
#include "lodestone/simd.hpp"

namespace lodestone::aero::detail {

/// For each face across one axis, the derivatives of its flux in the cell on its lower (0) and
/// upper (1) side. 32 bits are enough: they set the path to the solution, and not the solution.
/// Neighbours are interleaved as the lines are, so that a kernel follows a few streams in memory
/// and not one for each entry.
class FaceBlocks {
 public:
  static constexpr int group = linear::LineEntries::group;

  template <int Size>
  struct Matrix {
    float* first;
    constexpr float& operator()(int i, int j) const {
      return first[static_cast<std::ptrdiff_t>(i * Size + j) * group];
    }
  };

  FaceBlocks() = default;
  FaceBlocks(const Block& block, int size)
      : lattice_(block),
        side_((block.allocated().size() / group + 1) * group * size * size),
        entries_("lodestone::aero::jacobian", 2 * side_) {}

  template <int Size>
  LODESTONE_INLINE Matrix<Size> at(Index face, int side) const {
    const auto offset = static_cast<std::size_t>(lattice_.offset(face));
    return {entries_.data() + side * side_ + offset / group * group * Size * Size + offset % group};
  }

 private:
  simd::Lattice lattice_;
  std::int64_t side_ = 0;
  Kokkos::View<float*> entries_;
};

}  // namespace lodestone::aero::detail
