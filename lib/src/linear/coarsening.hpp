#pragma once

// How a level of multigrid gives the next one its cells and coefficients.

#include <algorithm>
#include <vector>

#include "lodestone/linear/multigrid.hpp"

namespace lodestone::detail {

using linear::Multigrid;

/// Which fine cells make up each coarse one: pairs, and a block's odd cell alone.
struct Aggregates {
  Index fine_cells;
  Index coarse_cells;
  Index shift;  ///< of the coarse indices, if that level is not split among the ranks

  constexpr int ratio(int axis) const { return fine_cells[axis] > coarse_cells[axis] ? 2 : 1; }
  constexpr Range own() const { return {shift, shift + coarse_cells}; }

  constexpr int first_child(int axis, int index) const {
    const int local = index - shift[axis];
    return local == coarse_cells[axis] ? fine_cells[axis] : ratio(axis) * local;
  }
  constexpr Range children(Index at) const {
    return {{first_child(0, at.x), first_child(1, at.y), first_child(2, at.z)},
            {first_child(0, at.x + 1), first_child(1, at.y + 1), first_child(2, at.z + 1)}};
  }
  constexpr Index parent(Index at) const {
    return own().nearest(
        shift + Index{at.x >> (ratio(0) - 1), at.y >> (ratio(1) - 1), at.z >> (ratio(2) - 1)});
  }
};

template <class Value>
LODESTONE_INLINE double total_over(const Range& range, const Value& value) {
  double total = 0;
  for (int z = range.begin.z; z < range.end.z; ++z) {
    for (int y = range.begin.y; y < range.end.y; ++y) {
      for (int x = range.begin.x; x < range.end.x; ++x) {
        total += value(Index{x, y, z});
      }
    }
  }
  return total;
}

/// The widths of all of a level's cells along each axis. Odd cells make them uneven.
class Widths {
 public:
  /// For kernels, by the indices of one block, whose ghosts wrap round.
  struct View {
    Triple<Kokkos::View<double*>> tables;
    Index offset;

    KOKKOS_FUNCTION double operator()(int axis, int index) const {
      const int cells = static_cast<int>(tables[axis].size());
      return tables[axis]((offset[axis] + index + cells) % cells);
    }
    /// Twice the way between the centres on either side of a face.
    KOKKOS_FUNCTION double span(int axis, int face) const {
      return (*this)(axis, face - 1) + (*this)(axis, face);
    }
  };

  explicit Widths(const Mesh& mesh) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int index = 0; index < mesh.cells[axis]; ++index) {
        values_.at(axis).push_back(mesh.width(axis, index));
      }
    }
  }

  /// Collective over the `fine` level's ranks.
  Widths coarsened(const Domain& fine, const Aggregates& aggregates, const Domain& coarse) const {
    Widths next(coarse.mesh());
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double>& sums = next.values_.at(axis);
      std::ranges::fill(sums, 0);
      for (int child = 0; child < fine.block().cells[axis]; ++child) {
        sums.at(coarse.block().offset[axis] + aggregates.parent(along(axis, child))[axis]) +=
            values_.at(axis).at(fine.block().offset[axis] + child);
      }
      fine.communicator().reduce(sums, Reduction::max);
    }
    return next;
  }

  View on_device(const Block& block) const {
    View view{{}, block.offset};
    for (int axis = 0; axis < 3; ++axis) {
      view.tables[axis] =
          Kokkos::View<double*>("lodestone::multigrid::widths", values_.at(axis).size());
      const auto host = Kokkos::create_mirror_view(view.tables[axis]);
      std::ranges::copy(values_.at(axis), host.data());
      Kokkos::deep_copy(view.tables[axis], host);
    }
    return view;
  }

 private:
  std::array<std::vector<double>, 3> values_;
};

struct CoarsenCoefficients {
  Aggregates aggregates;
  Widths::View fine_widths;
  Widths::View coarse_widths;
  Fields fine;
  Fields coarse;
  Triple<bool> collapsed;  ///< on the coarse level
  Triple<bool> periodic;   ///< on the fine level
  Triple<bool> writes_top;

  Range mesh;  ///< in the fine block's indices

  KOKKOS_FUNCTION double total(int axis, const Range& cells, int face) const {
    return total_over(cells.with(axis, face, face + 1),
                      [&](Index at) { return fine(Multigrid::conductance + axis, at); });
  }

  /// A wall stays where it is, so only the way to the new centre lies in series with it.
  KOKKOS_FUNCTION double across(int axis, Index at, int side) const {
    const Range cells = aggregates.children(at);
    const int face = side == 0 ? cells.begin[axis] : cells.end[axis];
    const double own = total(axis, cells, face);
    if (periodic[axis] || (face != mesh.begin[axis] && face != mesh.end[axis])) {
      return own * fine_widths.span(axis, face) / coarse_widths.span(axis, at[axis] + side);
    }
    const int next_face = face + 1 - 2 * side;
    const double inner = total(axis, cells, next_face);
    const double way = (coarse_widths(axis, at[axis]) - fine_widths(axis, face - side)) /
                       fine_widths.span(axis, next_face);
    return own * inner > 0 ? own * inner / (inner + way * own) : own;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Range cells = aggregates.children(at);
    double leak = total_over(cells, [&](Index child) { return fine(Multigrid::leak, child); });
    for (int axis = 0; axis < 3; ++axis) {
      const double lower = across(axis, at, 0);
      const double upper = across(axis, at, 1);
      if (collapsed[axis]) {
        leak += periodic[axis] ? 0 : lower + upper;
        continue;
      }
      coarse(Multigrid::conductance + axis, at) = lower;
      if (writes_top[axis] && at[axis] + 1 == aggregates.own().end[axis]) {
        coarse(Multigrid::conductance + axis, at + along(axis)) = upper;
      }
    }
    coarse(Multigrid::leak, at) = leak;
  }
};

}  // namespace lodestone::detail
