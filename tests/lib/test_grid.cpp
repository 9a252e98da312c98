#include <cmath>

#include "grid/halo_plan.hpp"
#include "lodestone/domain.hpp"
#include "lodestone/loops.hpp"
#include "support/catch.hpp"

using namespace lodestone;

namespace test {
namespace {

/// 0 periodic, 1 outflow, 2 reflecting, by axis.
Mesh mesh_of(Index cells, Index kinds) {
  Mesh mesh{.cells = cells};
  for (int axis = 0; axis < 3; ++axis) {
    mesh.boundary.at(axis).fill(std::array{"periodic", "outflow", "reflecting"}.at(kinds[axis]));
  }
  return mesh;
}

/// The value that a scalar at this mesh index should have, ghost or not.
constexpr double expected(Index at, Index cells, Index kinds, Index between) {
  double value = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int n = cells[axis];
    const int last = n - 1 + between[axis];
    int index = at[axis];
    if (kinds[axis] == 0 || n == 1) {
      index = (index % n + n) % n;
    } else if (kinds[axis] == 1) {
      index = std::min(std::max(index, 0), last);
    } else {
      index = index < 0 ? between[axis] - 1 - index : (index > last ? n + last - index : index);
    }
    value = 100 * value + index + 1;
  }
  return value;
}

/// Fills the ghosts of a field at each place, and counts wrong values that `work` or anyone later
/// sees.
double ghost_errors(Index cells, Index kinds) {
  std::vector<FieldInfo> fields(7);
  for (int place = 0; place < 7; ++place) {
    fields[place].place = static_cast<Place>(place);
  }
  Domain domain(mesh_of(cells, kinds), Communicator(MPI_COMM_WORLD), 3, fields);
  const Block block = domain.block();
  const Fields u = domain.state();
  const Fields visits = domain.make_fields("test::visits", 1);
  for (int field = 0; field < 7; ++field) {
    const Place place = fields[field].place;
    for_each(
        "test::fill", block.interior(place), KOKKOS_LAMBDA(Index at) {
          u(field, at) = expected(at + block.offset, cells, kinds, stagger(place));
        });
  }
  double errors = 0;
  domain.fill_ghosts_during(u, [&](const Range& part) {
    for_each("test::visit", part, KOKKOS_LAMBDA(Index at) { visits(0, at) += 1; });
    for (int field = 0; field < 7; ++field) {
      const Place place = fields[field].place;
      const Range reach{part.begin - block.ghosts,
                        part.end + block.with_ghosts(place).end - block.cells};
      errors += sum_over(
          "test::compare", reach, KOKKOS_LAMBDA(Index at) {
            return u(field, at) == expected(at + block.offset, cells, kinds, stagger(place)) ? 0.0
                                                                                             : 1.0;
          });
    }
  });
  return errors + sum_over(
                      "test::tiled", block.interior(),
                      KOKKOS_LAMBDA(Index at) { return std::fabs(visits(0, at) - 1); });
}

}  // namespace

TEST_CASE("blocks tile the mesh for any rank count") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const int ranks = random.whole(1, 40);
    Index cells{random.whole(1, 30), random.whole(1, 30), random.whole(1, 30)};
    cells[random.whole(0, 2)] += 40;
    const detail::Decomposition split(Mesh{.cells = cells}, ranks, 2);
    std::int64_t total = 0;
    std::int64_t shared = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const auto box = [&](int which) {
        return split.block(which).interior().shifted(split.block(which).offset);
      };
      REQUIRE_FALSE(box(rank).empty());
      total += box(rank).intersection({{}, cells}).size();
      for (int other = 0; other < rank; ++other) {
        shared += box(rank).intersection(box(other)).size();
      }
    }
    CHECK(total == Range{{}, cells}.size());
    CHECK(shared == 0);
  }
}

TEST_CASE("a block in the middle talks to 26 neighbours") {
  const detail::Decomposition split(Mesh{.cells = {96, 96, 96}}, 125, 3);
  REQUIRE(split.shape() == Index{5, 5, 5});
  const detail::HaloPlan plan = detail::plan_halo(split, 62);
  CHECK(plan.send.messages.size() == 26);
  CHECK(plan.receive.messages.size() == 26);
}

TEST_CASE("too many ranks are refused with a count that works") {
  CHECK(mentions(message_of([] { detail::Decomposition(Mesh{.cells = {6, 4, 3}}, 7, 3); }),
                 "run on 6 rank"));
}

TEST_CASE("ghosts are right on cells, faces and edges, also for thin blocks", "[mpi]") {
  for (const Index cells : {Index{40, 38, 37}, {6, 4, 3}, {64, 1, 1}, {1, 9, 1}, {11, 1, 10}}) {
    for (const Index kinds : {Index{0, 0, 0}, {1, 2, 0}, {2, 0, 1}, {0, 1, 2}}) {
      CAPTURE(cells.x, cells.y, cells.z, kinds.x, kinds.y, kinds.z);
      CHECK(ghost_errors(cells, kinds) == 0);
    }
  }
  CHECK(ghost_errors({2, 2, 6}, {0, 0, 0}) == 0);
}

}  // namespace test
