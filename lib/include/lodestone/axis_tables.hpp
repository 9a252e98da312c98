#pragma once

#include <functional>
#include <span>

#include "lodestone/backend.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone {

class Domain;

/// Numbers that depend on the index along one axis alone, for each axis of each of a rank's blocks.
class AxisTables {
 public:
  /// Sets a number of each table. `mesh` is that of a block's level, and `index` counts its cells.
  using Row = std::function<void(const Mesh& mesh, int axis, int index, std::span<double> values)>;

  AxisTables() = default;
  /// `count` tables over `indices`, which may reach beyond the block.
  AxisTables(const Domain& domain, const Range& indices, int count, const Row& row);

  /// At `at[axis]`, in the block of `at`. The numbers at the next indices follow it in memory.
  LODESTONE_INLINE const double& operator()(int table, int axis, Index at) const {
    return origin(axis)[(at.block * count_ + table) * table_size_ + at[axis]];
  }

  /// Where the first table of the first block has index 0. Tables follow each other, then blocks.
  LODESTONE_INLINE const double* origin(int axis) const { return values_.data() + starts_[axis]; }
  constexpr int table_size() const { return table_size_; }

 private:
  Kokkos::View<double*> values_;
  Index starts_;
  int table_size_ = 0;
  int count_ = 0;
};

}  // namespace lodestone
