#include <cmath>

#include "grid/block_mesh.hpp"
#include "lodestone/loops.hpp"
#include "support/catch.hpp"

using namespace lodestone;
using lodestone::detail::Tree;
using lodestone::detail::Wish;

namespace test {
namespace {

/// The tree after a round of random wishes.
Tree stirred(const Tree& tree, Random& random) {
  std::vector<Wish> wishes;
  for (const detail::Leaf& leaf : tree.leaves()) {
    wishes.push_back(leaf.level < 3 && random.whole(0, 2 + tree.size() / 2) == 0 ? Wish::split
                                                                                 : Wish::merge);
  }
  return tree.with(tree.adapted(wishes));
}

Mesh mesh_of_blocks(Index block, const char* boundary) {
  Mesh mesh{.cells = block, .upper = {1, 2, 0.3}};
  for (int axis = 0; axis < 3; ++axis) {
    mesh.cells[axis] *= block[axis] > 1 ? 2 + axis % 2 : 1;
    mesh.boundary.at(axis).fill(boundary);
  }
  return mesh;
}

std::vector<FieldInfo> a_field_at_each_place() {
  std::vector<FieldInfo> fields(7);
  for (int place = 0; place < 7; ++place) {
    fields[place].place = static_cast<Place>(place);
  }
  return fields;
}

double largest_over_ranks(const Domain& domain, double own) {
  return domain.communicator().reduce(std::isnan(own) ? HUGE_VAL : own, Reduction::max);
}

constexpr double ramp(Vec3 r, int field) {
  const Vec3 slope{2, -3, 5};
  // Each face field is even along its own axis, which leaves the vector without divergence.
  return field + dot(slope, r) - (field > 0 && field < 4 ? slope[field - 1] * r[field - 1] : 0);
}

/// Sets the blocks to linear functions and their ghosts to NaN, and returns the largest error after
/// a fill. Next to a wall the interpolation is level, so those places do not count.
double error_of_ramps(Domain& domain) {
  const Fields u = domain.state();
  const Metric metric = domain.metric();
  const Block block = domain.block();
  for_each(
      "test::ramps", block.allocated(), KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < 7; ++field) {
          const auto place = static_cast<Place>(field);
          u(field, at) =
              block.interior(place).contains(at) ? ramp(metric.position(at, place), field) : NAN;
        }
      });
  domain.fill_ghosts(u);
  double largest = 0;
  for (int field = 0; field < 7; ++field) {
    const auto place = static_cast<Place>(field);
    const double own = max_over(
        "test::ramps", block.with_ghosts(place), KOKKOS_LAMBDA(Index at) {
          const bool counts = metric.placement(at).between_walls.grown({-3, -3, -3}).contains(at);
          return (counts ? 1 : 0) *
                 std::fabs(u(field, at) - ramp(metric.position(at, place), field));
        });
    largest = std::max(largest, largest_over_ranks(domain, own));
  }
  return largest;
}

/// Random cells, and faces from the curl of a random periodic potential.
void set_noise(const Domain& domain) {
  const Fields u = domain.state();
  const Metric metric = domain.metric();
  const Index cells = domain.mesh().cells;
  for_each(
      "test::noise", domain.block().allocated(), KOKKOS_LAMBDA(Index at) {
        const auto noise = [&](int seed, Index step) {
          const Index n = at + step + metric.placement(at).offset + 8 * cells;
          return std::sin(1e3 * std::sin(seed + 1.0 * (n.x % cells.x) + 57.0 * (n.y % cells.y) +
                                         131.0 * (n.z % cells.z)));
        };
        u(0, at) = 2 + noise(9, {});
        for (int axis = 0; axis < 3; ++axis) {
          const int next = (axis + 1) % 3;
          const int last = (axis + 2) % 3;
          u(1 + axis, at) = (noise(last, along(next)) - noise(last, {}) - noise(next, along(last)) +
                             noise(next, {})) /
                            metric.area(axis, at);
        }
      });
}

/// The largest net flux out of a cell or a ghost, where each face's is about 1 at the root.
double largest_net_flux(const Domain& domain) {
  const Fields u = domain.state();
  const Metric metric = domain.metric();
  return largest_over_ranks(
      domain, max_over(
                  "test::divergence", domain.block().with_ghosts(), KOKKOS_LAMBDA(Index at) {
                    double sum = 0;
                    for (int axis = 0; axis < 3; ++axis) {
                      const Index next = at + along(axis, metric.per_length(axis, at) != 0 ? 1 : 0);
                      sum += metric.area(axis, next) * u(1 + axis, next) -
                             metric.area(axis, at) * u(1 + axis, at);
                    }
                    return std::fabs(sum);
                  }));
}

double mass_of(const Domain& domain) {
  const Fields u = domain.state();
  const Metric metric = domain.metric();
  const auto in_cell = KOKKOS_LAMBDA(Index at) { return u(0, at) * metric.volume(at); };
  return domain.communicator().reduce(sum_over("test::mass", domain.block().interior(), in_cell),
                                      Reduction::sum);
}

}  // namespace

TEST_CASE("a tree covers its mesh in balance, however it is stirred") {
  const Index block = GENERATE(Index{4, 1, 1}, Index{1, 4, 4}, Index{4, 4, 4});
  const Mesh mesh = mesh_of_blocks(block, GENERATE("periodic", "outflow"));
  Random random(1);
  Tree tree(mesh, block);
  for (int round = 0; round < 40; ++round) {
    tree = stirred(tree, random);
    double cells = 0;
    int lost_neighbours = 0;
    for (int leaf = 0; leaf < tree.size(); ++leaf) {
      cells += static_cast<double>(tree.cells_at(tree[leaf], 3).size());
      lost_neighbours +=
          static_cast<int>(std::ranges::count(tree.neighbours(leaf), -1, &detail::Neighbour::leaf));
    }
    REQUIRE(cells == mesh.refined(3).cell_count());
    REQUIRE(lost_neighbours == 0);
  }
}

TEST_CASE("ghosts between levels are exact for linear fields at every place", "[mpi]") {
  const Index block =
      GENERATE(Index{10, 1, 1}, Index{10, 1, 12}, Index{1, 10, 12}, Index{12, 10, 14});
  const Mesh mesh = mesh_of_blocks(block, "outflow");
  Random random(2);
  Tree tree(mesh, block);
  while (tree.finest_level() < 2) {
    tree = stirred(tree, random);
  }
  Domain domain(mesh, Communicator(MPI_COMM_WORLD), GENERATE(2, 4), a_field_at_each_place(), tree);
  CHECK(error_of_ramps(domain) < 1e-13);
}

TEST_CASE("regridding keeps the mass, and no divergence in cells or ghosts", "[mpi]") {
  const Index block = GENERATE(Index{6, 8, 1}, Index{1, 6, 8}, Index{6, 10, 8});
  Mesh mesh = mesh_of_blocks(block, "periodic");
  const bool stretched = GENERATE(false, true);
  for (int face = 0; stretched && face <= mesh.cells.y; ++face) {
    mesh.faces[1].push_back(2 * std::pow(static_cast<double>(face) / mesh.cells.y, 1.3));
  }
  std::vector<FieldInfo> fields = a_field_at_each_place();
  fields.resize(4);
  Domain domain(mesh, Communicator(MPI_COMM_WORLD), 2, fields, Tree(mesh, block));
  set_noise(domain);
  const double mass = mass_of(domain);
  Random random(3);
  Fields no_guide;
  int finest = 0;
  for (int round = 0; round < 8; ++round) {
    domain.regrid(stirred(domain.blocks().tree(), random), no_guide, {});
    domain.fill_ghosts(domain.state());
    finest = std::max(finest, domain.finest_level());
    REQUIRE(largest_net_flux(domain) < 1e-14);
    REQUIRE(mass_of(domain) == Approx(mass).epsilon(1e-13));
  }
  CHECK(finest >= 2);
}

}  // namespace test
