#include "lodestone/axis_tables.hpp"

#include <limits>
#include <map>

#include "lodestone/domain.hpp"
#include "lodestone/loops.hpp"

namespace lodestone {
namespace {

/// Copies the rows from `first_rows` on into each block's tables, where the axes lie side by side.
void deal_rows(const std::vector<double>& rows, const std::vector<Index>& first_rows, Index extent,
               int count, const Kokkos::View<double*>& tables) {
  const auto values = upload("lodestone::axis_tables::rows", rows);
  const auto firsts = upload("lodestone::axis_tables::rows", first_rows);
  const int size = extent.x + extent.y + extent.z;
  for_each(
      "lodestone::axis_tables", {{}, {size, count, static_cast<int>(first_rows.size())}},
      KOKKOS_LAMBDA(Index at) {
        const Index first = firsts(at.z) - Index{0, extent.x, extent.x + extent.y};
        const int axis = at.x < extent.x ? 0 : (at.x < extent.x + extent.y ? 1 : 2);
        tables((std::int64_t{at.z} * count + at.y) * size + at.x) =
            values(std::int64_t{first[axis] + at.x} * count + at.y);
      });
  Kokkos::fence();
}

}  // namespace

AxisTables::AxisTables(const Domain& domain, const Range& indices, int count, const Row& row)
    : count_(count) {
  const Index extent = indices.extent();
  starts_ = Index{0, extent.x, extent.x + extent.y} - indices.begin;
  const std::int64_t size = std::int64_t{extent.x} + extent.y + extent.z;
  if (size * count * domain.block().count > std::numeric_limits<int>::max()) {
    throw InputError("mesh.cells: one rank's axes have too many cells in all; use more ranks");
  }
  table_size_ = static_cast<int>(size);
  // Blocks in line with each other have the same rows, which the host works out only once.
  std::map<std::array<int, 3>, int> known;
  std::vector<double> rows;
  std::vector<Index> first_rows;
  for (const Placement& block : domain.placements()) {
    Index& first = first_rows.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const auto [entry, is_new] = known.try_emplace({axis, block.level, block.offset[axis]},
                                                     static_cast<int>(rows.size() / count));
      first[axis] = entry->second;
      for (int index = indices.begin[axis]; is_new && index < indices.end[axis]; ++index) {
        rows.resize(rows.size() + count);
        row(domain.mesh(block.level), axis, block.offset[axis] + index,
            std::span(rows).last(count));
      }
    }
  }
  values_ =
      Kokkos::View<double*>("lodestone::axis_tables", first_rows.size() * count * table_size_);
  deal_rows(rows, first_rows, extent, count, values_);
}

}  // namespace lodestone
