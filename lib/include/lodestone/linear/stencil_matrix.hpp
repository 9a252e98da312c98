#pragma once

#include <memory>

#include "lodestone/domain.hpp"
#include "lodestone/linear/krylov.hpp"

namespace lodestone::linear {

/// `vector` as Fields over the block's interior.
inline Fields as_fields(const Vector& vector, const Block& block) {
  const Range cells = block.interior();
  const auto size = static_cast<std::size_t>(cells.size());
  return {vector.data(), size > 0 ? static_cast<int>(vector.size() / size) : 1, cells};
}

/// What a kernel captures to set the entries of a StencilMatrix.
class StencilEntries {
 public:
  static constexpr int cells_in_stencil = 7;
  static constexpr int own_cell = 0;
  /// `side` is 0 for the cell below along `axis`, and 1 for the cell above.
  static constexpr int neighbour(int axis, int side) { return 1 + 2 * axis + side; }

  StencilEntries(double* values, Index cells, int unknowns)
      : values_(values), cells_(cells), unknowns_(unknowns) {}

  /// How `equation` of the cell `at` depends on `unknown` of one of the cells in its stencil.
  LODESTONE_INLINE double& operator()(Index at, int equation, int cell, int unknown) const {
    const std::int64_t row =
        at.x + cells_.x * (at.y + cells_.y * (at.z + std::int64_t{cells_.z} * equation));
    return values_[(row * cells_in_stencil + cell) * unknowns_ + unknown];
  }

 private:
  double* values_;
  Index cells_;
  int unknowns_;
};

/// A distributed sparse matrix that couples the unknowns of each cell to its own and to those of
/// its six neighbours. Unknowns beyond a wall are zero.
class StencilMatrix {
 public:
  /// Collective. All entries start at zero.
  StencilMatrix(const Domain& domain, int unknowns_per_cell);
  ~StencilMatrix();
  StencilMatrix(const StencilMatrix&) = delete;
  StencilMatrix& operator=(const StencilMatrix&) = delete;

  static double bytes(const Block& block, int unknowns_per_cell);

  StencilEntries entries() const;
  /// It refers to this matrix.
  Operator product() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lodestone::linear
