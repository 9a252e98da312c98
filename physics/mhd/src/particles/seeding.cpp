#include "particles/seeding.hpp"

#include "formulas/vocabulary.hpp"
#include "lodestone/exact_sum.hpp"

namespace lodestone::mhd::detail {
namespace {

/// What the formulas of a kind say of a cell, and how many particles that gives it.
struct CellSeeds {
  ParticleGrid grid;
  GasLaw gas_law;
  Fields u;
  FormulaProgram start;
  Placing placing;
  double per_cell;
  std::uint64_t key;
  double even_mass = 0;  ///< if all have the same

  KOKKOS_FUNCTION Cell cell_at(Index at) const {
    return gas_law.cell(gas_law.flow(u, at), u, at, grid.metric().position(at), {0, nullptr});
  }

  KOKKOS_FUNCTION double result(int n, const Cell& cell, double lowest = -HUGE_VAL) const {
    return start.checked(n, FormulaValues<>(start, CellVariables{cell})[n], cell.position, 0, 0,
                         lowest);
  }

  /// The mass of all the cell's particles, and 1 if it has any.
  KOKKOS_FUNCTION std::array<double, 2> content(Index at) const {
    const Cell cell = cell_at(at);
    if (result(ParticleSettings::where, cell) == 0) {
      return {0, 0};
    }
    return {
        result(ParticleSettings::mass_ratio, cell, 0) * cell.gas.density * grid.metric().volume(at),
        1};
  }

  /// A part of a particle is rounded up or down by chance.
  KOKKOS_FUNCTION int operator()(Index at) const {
    const std::array<double, 2> own = content(at);
    const double expected =
        placing != Placing::mass ? per_cell * own[1] : (even_mass > 0 ? own[0] / even_mass : 0);
    return static_cast<int>(expected + random_share(key + cell_number(grid, at)));
  }
};

struct CellMass {
  CellSeeds seeds;
  KOKKOS_FUNCTION std::array<double, 1> operator()(Index at) const {
    return {seeds.content(at)[0]};
  }
};

struct CellIsUsed {
  CellSeeds seeds;
  KOKKOS_FUNCTION double operator()(Index at) const { return seeds.content(at)[1]; }
};

struct MakeParticle {
  CellSeeds seeds;
  bool has_own_velocity;

  KOKKOS_FUNCTION Vec3 shares_of(Index at, int own, int count) const {
    if (seeds.placing == Placing::lattice) {
      return even_point(seeds.grid.lattice(), own, count);
    }
    const std::uint64_t key = scramble(scramble(seeds.key + cell_number(seeds.grid, at)) + own);
    return {random_share(key + 1), random_share(key + 2), random_share(key + 3)};
  }

  KOKKOS_FUNCTION Vec3 gas_velocity(Index at, Vec3 shares) const {
    const Cloud cloud(seeds.grid.lattice(), {seeds.grid.rank(), 0, at, shares});
    const std::array<double, 3> mean = cloud.mean_of<3>([&](std::int64_t cell) {
      const double volume = 1 / seeds.u.data(state::density)[cell];
      return std::array{volume * seeds.u.data(state::momentum)[cell],
                        volume * seeds.u.data(state::momentum + 1)[cell],
                        volume * seeds.u.data(state::momentum + 2)[cell]};
    });
    return {mean[0], mean[1], mean[2]};
  }

  KOKKOS_FUNCTION void operator()(const ParticleView& view, int n, Index at, int own,
                                  int count) const {
    const Vec3 shares = shares_of(at, own, count);
    Cell cell = seeds.cell_at(at);
    cell.position = position_in_cell(seeds.grid, at, shares);
    cell.gas.velocity = gas_velocity(at, shares);
    view.set_position(n, cell.position);
    constexpr int first = ParticleSettings::velocity;
    view.set_velocity(n, has_own_velocity
                             ? Vec3{seeds.result(first, cell), seeds.result(first + 1, cell),
                                    seeds.result(first + 2, cell)}
                             : cell.gas.velocity);
    view.value(particle_mass, n) = seeds.placing == Placing::mass
                                       ? seeds.even_mass
                                       : seeds.result(ParticleSettings::mass_ratio, cell, 0) *
                                             cell.gas.density * seeds.grid.metric().volume(at) /
                                             seeds.per_cell;
  }
};

}  // namespace

void seed_kind(const ParticleSettings& kind, const Settings& settings, const Domain& domain,
               const ParticleGrid& grid, Particles& particles) {
  // Each kind has random places of its own.
  std::uint64_t key = scramble(kind.seed);
  for (const char letter : kind.info.name) {
    key = scramble(key + static_cast<unsigned char>(letter));
  }
  CellSeeds seeds{grid, settings.gas_law(), domain.state(), kind.start, kind.placing, kind.per_cell,
                  key};
  const char* label = "lodestone::mhd::seed_particles";
  const double cells = domain.communicator().reduce(
      sum_over(label, domain.block().interior(), CellIsUsed{seeds}), Reduction::sum);
  if (cells * kind.per_cell > ParticleInfo::most_particles) {
    settings.problem_keys.input()
        .section("particles")
        .section(kind.info.name)
        .reject("per_cell", "on the refined mesh that makes over 2e9 particles; lower it");
  }
  if (kind.placing == Placing::mass && cells > 0) {
    seeds.even_mass = ExactSum<1>()(label, domain, CellMass{seeds})[0] / (cells * kind.per_cell);
  }
  seed_particles(particles, grid, domain.communicator(), seeds,
                 MakeParticle{seeds, kind.has_own_velocity});
}

}  // namespace lodestone::mhd::detail
