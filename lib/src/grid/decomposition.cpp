#include "grid/decomposition.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <optional>

namespace lodestone::detail {
namespace {

/// The work of the largest block: its cells, and a layer of ghosts' worth at each cut. Cuts across
/// x cost most, since they shorten the rows that the kernels stream along.
double cost_of(Index shape, Index cells) {
  constexpr Vec3 layers_per_cut{12, 6.1, 6};
  double cost = 1;
  for (int axis = 0; axis < 3; ++axis) {
    cost *= std::ceil(static_cast<double>(cells[axis]) / shape[axis]) +
            (shape[axis] > 1 ? layers_per_cut[axis] : 0);
  }
  return cost;
}

std::optional<Index> best_shape(int ranks, Index cells, Index most) {
  std::optional<Index> best;
  for (int x = 1; x <= std::min(ranks, most.x); ++x) {
    for (int y = 1; ranks % x == 0 && y <= std::min(ranks / x, most.y); ++y) {
      const Index shape{x, y, ranks / x / y};
      if (ranks / x % y == 0 && shape.z <= most.z &&
          (!best || cost_of(shape, cells) < cost_of(*best, cells))) {
        best = shape;
      }
    }
  }
  return best;
}

Index choose_shape(int ranks, Index cells, Index granule) {
  const Index most{cells.x / granule.x, cells.y / granule.y, cells.z / granule.z};
  if (const auto shape = best_shape(ranks, cells, most)) {
    return *shape;
  }
  int fewer = ranks - 1;
  while (fewer > 1 && !best_shape(fewer, cells, most)) {
    --fewer;
  }
  throw InputError(fmt::format(
      "mesh.cells = [{}, {}, {}]: too many ranks for this grid: it cannot be cut into {} blocks{}; "
      "run on {} rank(s) or use more cells",
      cells.x, cells.y, cells.z, ranks,
      most == cells ? "" : " of whole columns or coarsened output cells", fewer));
}

}  // namespace

Decomposition::Decomposition(const Mesh& mesh, int ranks, int ghosts, Index granule)
    : mesh_(mesh),
      ghosts_{ghosts, mesh.active(1) ? ghosts : 0, mesh.active(2) ? ghosts : 0},
      shape_(choose_shape(ranks, mesh.cells, granule)) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!mesh.periodic(axis) && mesh.cells[axis] < ghosts) {
      throw InputError(
          fmt::format("mesh.cells: axis {} is not periodic, so give it 1 cell or at least {}",
                      "xyz"[axis], ghosts));
    }
    const int granules = mesh.cells[axis] / granule[axis];
    for (int block = 0; block <= shape_[axis]; ++block) {
      starts_.at(axis).push_back(granule[axis] * (block * (granules / shape_[axis]) +
                                                  std::min(block, granules % shape_[axis])));
    }
  }
}

Decomposition Decomposition::like(const Mesh& mesh, Index ghosts) const {
  Decomposition result = *this;
  result.mesh_ = mesh;
  result.ghosts_ = {ghosts.x, mesh.active(1) ? ghosts.y : 0, mesh.active(2) ? ghosts.z : 0};
  if (!mesh.active(2)) {
    result.shape_.z = 1;
    result.starts_[2] = {0, 1};
  }
  return result;
}

Decomposition Decomposition::coarsened(Triple<bool> axes) const {
  Decomposition result = *this;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int>& starts = result.starts_.at(axis);
    for (int block = 0; block < shape_[axis] && axes[axis]; ++block) {
      starts[block + 1] = starts[block] + (start(axis, block + 1) - start(axis, block) + 1) / 2;
    }
    result.mesh_.cells[axis] = starts.back();
    result.mesh_.faces.at(axis).clear();
  }
  return result.like(result.mesh_, ghosts_);
}

Index Decomposition::coordinates(int rank) const {
  return {rank % shape_.x, rank / shape_.x % shape_.y, rank / shape_.x / shape_.y};
}

int Decomposition::rank_at(Index coordinates) const {
  return coordinates.x + shape_.x * (coordinates.y + shape_.y * coordinates.z);
}

Block Decomposition::block(int rank) const {
  Block block{.cells = {},
              .ghosts = ghosts_,
              .offset = {},
              .mesh_cells = mesh_.cells,
              .mesh_lower = mesh_.lower,
              .spacing = {}};
  const Index at = coordinates(rank);
  for (int axis = 0; axis < 3; ++axis) {
    block.offset[axis] = start(axis, at[axis]);
    block.cells[axis] = start(axis, at[axis] + 1) - block.offset[axis];
    block.spacing[axis] = mesh_.spacing(axis);
  }
  return block;
}

std::vector<Link> Decomposition::links(int axis, int target, int source) const {
  const int total = mesh_.cells[axis];
  const int ghosts = ghosts_[axis];
  const int first = start(axis, target);
  const int stored_end = start(axis, target + 1) + (ghosts > 0 ? ghosts + 1 : 0);
  const int owned_begin = start(axis, source);
  // The last block also owns the face on a wall.
  const int owned_end =
      start(axis, source + 1) + (source + 1 == shape_[axis] && !mesh_.periodic(axis) ? 1 : 0);
  const int images = mesh_.periodic(axis) ? ghosts / total + 1 : 0;
  std::vector<Link> links;
  for (int image = -images; image <= images; ++image) {
    const int shift = image * total;
    for (int index = std::max(first - ghosts, owned_begin + shift);
         index < std::min(stored_end, owned_end + shift); ++index) {
      links.push_back({index - first, index - shift - owned_begin});
    }
  }
  return links;
}

std::vector<Range> Decomposition::inner_then_rim(int rank) const {
  const Index at = coordinates(rank);
  Range inner = block(rank).interior();
  std::vector<Range> ranges(1);
  for (int axis = 2; axis >= 0; --axis) {
    const bool wraps = mesh_.periodic(axis) && shape_[axis] > 1;
    const int cells = inner.end[axis];
    const int begin = wraps || at[axis] > 0 ? std::min(ghosts_[axis], cells) : 0;
    // One more at the top, since the last face there comes from the next block.
    const bool above = wraps || at[axis] + 1 < shape_[axis];
    const int end = above ? std::max(cells - ghosts_[axis] - 1, begin) : cells;
    for (const Range& rim : {inner.with(axis, 0, begin), inner.with(axis, end, cells)}) {
      if (!rim.empty()) {
        ranges.push_back(rim);
      }
    }
    inner = inner.with(axis, begin, end);
  }
  ranges.front() = inner;
  return ranges;
}

}  // namespace lodestone::detail
