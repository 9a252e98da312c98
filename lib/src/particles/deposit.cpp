#include "lodestone/particles/deposit.hpp"

#include "particles/rows.hpp"
#include "particles/transfer.hpp"

namespace lodestone::detail {
namespace {

constexpr const char* deposit_label = "lodestone::particles::ghost_deposits";

/// A row for another rank begins with that rank, the cell's four indices, and whether the
/// cell is the first of a coarse ghost's children. The amounts follow.
constexpr int row_header = 6;

struct AddToCells {
  simd::Lattice lattice;
  simd::Values values;
  int count;

  /// The children of a coarse ghost share its amounts evenly.
  template <class Amount>
  KOKKOS_FUNCTION void operator()(Index cell, bool splits, const Amount& amount) const {
    const auto parts = [&](int axis) { return splits && lattice.active(axis) ? 2 : 1; };
    const Index children{parts(0), parts(1), parts(2)};
    const int all = children.x * children.y * children.z;
    for (int child = 0; child < all; ++child) {
      const std::int64_t at = lattice.offset(cell + unflatten(child, children));
      for (int field = 0; field < count; ++field) {
        Kokkos::atomic_add(values[field] + at, amount(field) / all);
      }
    }
  }
};

struct ReturnGhost {
  ParticleGrid grid;
  AddToCells add;
  int slid_cells;
  double* outbox;
  int* rows;

  /// The cell of the whole mesh that a ghost stands for, at the ghost's level.
  KOKKOS_FUNCTION Index image_of(Index cell, int level) const {
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = grid.cells(axis, level);
      const ParticleEnd end = grid.end(axis, 0);
      if (end == ParticleEnd::shearing && (cell.x < 0 || cell.x >= cells)) {
        cell.y += cell.x < 0 ? -slid_cells : slid_cells;
      }
      cell[axis] = end == ParticleEnd::periodic || end == ParticleEnd::shearing
                       ? (cell[axis] % cells + cells) % cells
                       : std::clamp(cell[axis], 0, cells - 1);
    }
    return cell;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const auto amount = [&](int field) { return add.values[field][add.lattice.offset(at)]; };
    bool any = false;
    for (int field = 0; field < add.count; ++field) {
      any = any || amount(field) != 0;
    }
    if (!any) {
      return;
    }
    const Placement& own = grid.metric().placement(at);
    const Index image = image_of(own.offset + Index{at.x, at.y, at.z}, own.level);
    const int finer = grid.finest_level() - own.level;
    const Location owner = grid.locate_cell({image.x << finer, image.y << finer, image.z << finer});
    if (owner.rank == grid.rank()) {
      add(owner.cell, owner.level > own.level, amount);
      return;
    }
    double* row =
        outbox + std::int64_t{Kokkos::atomic_fetch_add(rows, 1)} * (row_header + add.count);
    for (const int number : {owner.rank, owner.cell.x, owner.cell.y, owner.cell.z, owner.cell.block,
                             owner.level > own.level ? 1 : 0}) {
      *row++ = number;
    }
    for (int field = 0; field < add.count; ++field) {
      row[field] = amount(field);
    }
  }
};

void add_rows(const AddToCells& add, const Kokkos::View<double*>& rows) {
  const int width = row_header + add.count;
  for_each_particle(
      deposit_label, static_cast<int>(rows.size() / width), KOKKOS_LAMBDA(int n) {
        const double* row = &rows(std::int64_t{n} * width);
        const auto whole = [row](int place) { return static_cast<int>(row[place]); };
        add({whole(1), whole(2), whole(3), whole(4)}, row[5] != 0,
            [row](int field) { return row[row_header + field]; });
      });
  Kokkos::fence();
}

/// Disjoint boxes that hold all ghosts which a cloud can reach.
std::vector<Range> shell_of(const ParticleGrid& grid) {
  const Range cells = grid.lattice().places();
  const bool shears = grid.end(0, 0) == ParticleEnd::shearing;
  Range rest = grid.lattice().places(Place::cell, {1, shears ? 2 : 1, 1});
  std::vector<Range> boxes;
  for (int axis = 2; axis >= 0; --axis) {
    boxes.push_back(rest.with(axis, rest.begin[axis], 0));
    boxes.push_back(rest.with(axis, cells.end[axis], rest.end[axis]));
    rest = rest.with(axis, 0, cells.end[axis]);
  }
  std::erase_if(boxes, [](const Range& box) { return box.empty(); });
  return boxes;
}

}  // namespace

void clear_deposit(simd::Values values, int count, std::int64_t size) {
  Kokkos::deep_copy(ExecutionSpace(),
                    Kokkos::View<double*>(values[0], static_cast<std::size_t>(count * size)), 0.0);
}

void return_ghost_deposits(const ParticleGrid& grid, const Domain& domain, simd::Values values,
                           int count, int slid_cells) {
  const Communicator& ranks = domain.communicator();
  const AddToCells add{grid.lattice(), values, count};
  const std::vector<Range> shell = shell_of(grid);
  const auto width = static_cast<std::size_t>(row_header) + count;
  Kokkos::View<double*> outbox;
  Kokkos::View<int> rows;
  if (ranks.size() > 1) {
    std::size_t ghosts = 0;
    for (const Range& box : shell) {
      ghosts += static_cast<std::size_t>(box.size());
    }
    outbox = Kokkos::View<double*>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(deposit_label)),
        ghosts * width);
    rows = Kokkos::View<int>(std::string(deposit_label));
  }
  for (const Range& box : shell) {
    for_each(deposit_label, box, ReturnGhost{grid, add, slid_cells, outbox.data(), rows.data()});
  }
  if (ranks.size() > 1) {
    int filled = 0;
    Kokkos::deep_copy(filled, rows);
    const std::vector<double> sent = copy_to_host(outbox.data(), width * filled);
    const auto owner = [&](std::size_t row) { return static_cast<int>(sent[row * width]); };
    add_rows(add, upload(deposit_label, send_rows(sent, static_cast<int>(width), owner, ranks)));
  }
}

}  // namespace lodestone::detail
