#include <complex>
#include <numbers>
#include <numeric>

#include "lodestone/loops.hpp"
#include "lodestone/radiation/transfer.hpp"
#include "support/catch.hpp"

using namespace lodestone;
using radiation::Transfer;

namespace test {

constexpr double pi = std::numbers::pi;

struct Medium {
  double extinction;
  double source;
};

/// A solved box of unit height, shared by `ranks`.
class Atmosphere {
 public:
  /// `medium_at(position, bin)` is called on each corner.
  template <class Function>
  Atmosphere(Index cells, double width, int bins, const Function& medium_at,
             const Communicator& ranks = Communicator(MPI_COMM_WORLD))
      : domain(mesh_of(cells, width), ranks, 2, {FieldInfo{}}), transfer(domain, bins) {
    const Fields medium = transfer.medium();
    const Block block = domain.block();
    for (int bin = 0; bin < bins; ++bin) {
      const auto extinctions = Kokkos::create_mirror(medium.view(0));
      const auto sources = Kokkos::create_mirror(medium.view(0));
      visit(transfer.medium_range(), [&](Index at) {
        const Index n = at - medium.range().begin;
        const Medium here = medium_at(block.position(at) - 0.5 * block.spacing, bin);
        extinctions(n.z, n.y, n.x) = here.extinction;
        sources(n.z, n.y, n.x) = here.source;
      });
      Kokkos::deep_copy(medium.view(Transfer::source(bin)), sources);
      Kokkos::deep_copy(medium.view(Transfer::extinction(bin)), extinctions);
    }
    transfer.solve();
  }

  /// A field of `emergent()` over the whole mesh, x fastest.
  std::vector<double> emergent(int field) const {
    return gather(transfer.emergent(), field, domain.block().interior().with(2, 0, 1), 0, 1);
  }

  std::vector<double> heating() const {
    const Block& block = domain.block();
    return gather(transfer.cells(), Transfer::heating, block.interior(), block.offset.z,
                  block.mesh_cells.z);
  }

  Domain domain;
  Transfer transfer;

 private:
  static Mesh mesh_of(Index cells, double width) {
    Mesh mesh{.cells = cells, .upper = {width, width, 1}};
    mesh.boundary[2] = {"outflow", "outflow"};
    return mesh;
  }

  template <class Action>
  static void visit(const Range& range, const Action& action) {
    for (std::int64_t n = 0; n < range.size(); ++n) {
      action(range.begin + unflatten(n, range.extent()));
    }
  }

  std::vector<double> gather(const Fields& fields, int field, const Range& own, int first_layer,
                             int layers) const {
    const Block& block = domain.block();
    const Index n = block.mesh_cells;
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), fields.view(field));
    std::vector<double> all(std::size_t{1} * n.x * n.y * layers);
    visit(own, [&](Index at) {
      const Index stored = at - fields.range().begin;
      const Index in_mesh = at + Index{block.offset.x, block.offset.y, first_layer};
      all[(std::size_t{1} * in_mesh.z * n.y + in_mesh.y) * n.x + in_mesh.x] =
          host(stored.z, stored.y, stored.x);
    });
    domain.communicator().reduce(all, Reduction::sum);
    return all;
  }
};

double largest_error(const std::vector<double>& values, double exact) {
  double largest = 0;
  for (const double value : values) {
    largest = Larger()(largest, std::abs(value - exact));
  }
  return largest;
}

/// Lumpy, thick at the bottom and thin at the top, and periodic over a width of 2.
Medium lumpy(Vec3 at, int bin) {
  const double height = at.z + 0.04 * std::sin(pi * at.x) * std::cos(pi * at.y + 1);
  const double depth = 200 * std::exp(-14 * height);
  return {14 * depth * (1 + 3 * bin), (depth + 2.0 / 3) * (1 + 0.1 * std::sin(2 * pi * at.y))};
}

TEST_CASE("the rays integrate the first three moments of a sphere") {
  Vec3 sum;
  Vec3 squares;
  for (const Vec3 ray : radiation::ray_directions()) {
    sum = sum + ray;
    squares = squares + Vec3{ray.x * ray.x, ray.y * ray.y, ray.z * ray.z};
  }
  CHECK(std::abs(sum.x) + std::abs(sum.y) < 1e-15);
  CHECK(largest_error({squares.x, squares.y, squares.z}, 4) < 1e-14);
}

TEST_CASE("a source linear in depth emerges as its value at depth mu", "[mpi]") {
  const double width = GENERATE(0.1, 0.5, 3.0);  // rays cross many cells in a layer, or none
  const Atmosphere box({8, 6, 20}, width, 2, [](Vec3 at, int bin) {
    const double extinction = bin == 0 ? 40 : 400;
    return Medium{extinction, 1 + 3 * extinction * (1 - at.z)};
  });
  double flux = 0;
  for (int ray = 0; const Vec3 direction : radiation::ray_directions()) {
    const double exact = 2 * (1 + 3 * direction.z);
    CHECK(largest_error(box.emergent(ray++), exact) < 1e-11);
    flux += 4 * pi / 24 * direction.z * exact;
  }
  CHECK(largest_error(box.emergent(Transfer::vertical_intensity), 8) < 1e-11);
  CHECK(largest_error(box.emergent(Transfer::flux), flux) < 1e-11);
}

TEST_CASE("an isothermal slab over darkness emits 1 - exp(-tau / mu)", "[mpi]") {
  const double thickness = GENERATE(1e-6, 0.7, 30.0);
  // The extinction rises from 0 to its value over the second of 10 layers.
  const Atmosphere box({6, 6, 10}, 1, 1, [&](Vec3 at, int /*bin*/) {
    return Medium{at.z > 0.15 ? thickness / 0.85 : 0, at.z > 0.05 ? 5.0 : 0.0};
  });
  for (int ray = 0; const Vec3 direction : radiation::ray_directions()) {
    const double exact = -5 * std::expm1(-thickness / direction.z);
    CHECK(largest_error(box.emergent(ray++), exact) < 1e-8 * exact);
  }
}

TEST_CASE("an isothermal atmosphere cools by the light that does not come back", "[mpi]") {
  constexpr int layers = 200;
  const Atmosphere box({2, 2, layers}, 1, 1, [](Vec3 /*at*/, int /*bin*/) { return Medium{3, 5}; });
  const std::vector<double> heating = box.heating();
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const double depth = 3 * (1 - (static_cast<double>(layer) + 0.5) / layers);
    double exact = 0;
    for (const Vec3 direction : radiation::ray_directions()) {
      exact -= 4 * pi / 24 * 3 * 5 * std::exp(-depth / direction.z);
    }
    CHECK(std::abs(heating[4 * layer] / exact - 1) < 3e-4);
  }
}

TEST_CASE("an oblique beam passes through the periodic edges", "[mpi]") {
  constexpr int n = 96;
  constexpr double width = 1.5;
  const auto spot = [](double x) { return std::exp(8 * (std::cos(2 * pi * x / width) - 1)); };
  // The spot straddles a corner of the box. The lowest layer is clear, so that it does not glow.
  const Atmosphere box({n, n, 20}, width, 1, [&](Vec3 at, int /*bin*/) {
    return Medium{at.z > 0.075 ? 0.5 / 0.925 : 0, at.z < 0.025 ? spot(at.x) * spot(at.y) : 0};
  });
  for (int ray = 0; const Vec3 direction : radiation::ray_directions()) {
    const std::vector<double> found = box.emergent(ray++);
    double error = 0;
    std::array<double, 2> totals{};
    std::array<std::complex<double>, 2> phases{};
    for (int corner = 0; corner < n * n; ++corner) {
      const int row = corner / n;
      const double x = width * (corner % n) / n - direction.x / direction.z;
      const double y = width * row / n - direction.y / direction.z;
      const double exact = spot(x) * spot(y) * std::exp(-0.5 / direction.z);
      totals = {totals[0] + found[corner], totals[1] + exact};
      phases[0] += std::polar(found[corner], 2 * pi * x / width);
      phases[1] += std::polar(found[corner], 2 * pi * y / width);
      error += std::abs(found[corner] - exact);
    }
    CHECK(std::abs(totals[0] / totals[1] - 1) < 1e-12);
    CHECK(std::abs(std::arg(phases[0])) + std::abs(std::arg(phases[1])) < 5e-4);
    CHECK(error / totals[1] < 0.15);  // interpolation widens the beam
  }
}

TEST_CASE("heating integrates to the flux that leaves, less the flux that enters", "[mpi]") {
  // The source is level at the bottom, so no net flux enters there.
  const Atmosphere box({24, 24, 96}, 2, 1, [](Vec3 at, int bin) {
    const Medium medium = lumpy(at, bin);
    return Medium{medium.extinction, 10 * std::tanh(medium.source / 10)};
  });
  const std::vector<double> heating = box.heating();
  const std::vector<double> flux = box.emergent(Transfer::flux);
  const double lost = -std::accumulate(heating.begin(), heating.end(), 0.0) / 96;
  CHECK(std::abs(lost / std::accumulate(flux.begin(), flux.end(), 0.0) - 1) < 0.005);
}

TEST_CASE("opaque levels diffuse, and join the clear ones above them", "[mpi]") {
  // Flux = -(4 pi / 3 extinction) dS/dz, so a source with curvature 2 heats by 8 pi / 3 extinction.
  const auto star = [](Vec3 at, int /*bin*/) {
    return Medium{at.z < 0.6 ? 1e5 : 1, 5 - 3 * at.z + at.z * at.z};
  };
  const Index cells = GENERATE(Index{12, 10, 20}, Index{2, 2, 20});
  const Atmosphere split(cells, 3, 1, star);
  const Atmosphere whole(cells, 3, 1, star, Communicator());
  const std::vector<double> heating = whole.heating();
  const std::ptrdiff_t layer = std::ptrdiff_t{cells.x} * cells.y;
  const double exact = 8 * pi / 3e5;
  CHECK(largest_error({heating.begin() + layer, heating.begin() + 10 * layer}, exact) <
        1e-9 * exact);
  CHECK(split.heating() == heating);
}

TEST_CASE("any split of the box gives the same light as one rank", "[mpi]") {
  const Index cells = GENERATE(Index{40, 4, 5}, Index{4, 30, 4}, Index{4, 4, 31}, Index{48, 24, 24},
                               Index{12, 1, 16});
  const Atmosphere split(cells, 2, 3, lumpy);
  const Atmosphere whole(cells, 2, 3, lumpy, Communicator());
  CHECK(largest_error(whole.heating(), 0) > 1);
  CHECK(split.heating() == whole.heating());
  CHECK(split.emergent(Transfer::flux) == whole.emergent(Transfer::flux));
}

TEST_CASE("the vector logarithm and exponential match the standard ones") {
  Random random(4);
  for (int trial = 0; trial < 10000; ++trial) {
    const double x = random.real(-1, 1) * (trial % 2 == 0 ? 690 : 1);
    const auto pack = simd::splat<simd::Pack>(x);
    const double power = std::exp(x);
    REQUIRE(std::abs(simd::largest_lane(simd::exp(pack)) / power - 1) < 1e-15);
    const auto narrow = static_cast<float>(x / 10);
    const double narrow_power = simd::largest_lane(simd::exp(simd::broadcast(narrow)));
    REQUIRE(std::abs(narrow_power / std::exp(double{narrow}) - 1) < 4e-7);
    const double logarithm = simd::largest_lane(simd::log(simd::splat<simd::Pack>(power)));
    REQUIRE(std::abs(logarithm / std::log(power) - 1) < 1e-15);
  }
}

}  // namespace test
