#include "start/start.hpp"

#include <numbers>

#include "driving/driver.hpp"
#include "potential_volume.hpp"
#include "start/spots.hpp"

namespace lodestone::solar::detail {
namespace {

/// The SplitMix64 finaliser.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// From -1 to 1, decided by the seed and the cell's place in the mesh alone.
constexpr double noise_at(const Block& block, Index at, std::int64_t seed) {
  auto bits = static_cast<std::uint64_t>(seed);
  for (int axis = 0; axis < 3; ++axis) {
    bits = scramble(bits + 0x9e3779b97f4a7c15 *
                               static_cast<std::uint64_t>(1 + block.offset[axis] + at[axis]));
  }
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

/// A current-free field with one wave along x, which fades with height.
KOKKOS_FUNCTION Vec3 arcade_at(const Block& block, Index at) {
  const Vec3 place = block.position(at) - block.mesh_lower;
  const double k = 2 * std::numbers::pi / (block.mesh_cells.x * block.spacing.x);
  return std::exp(-k * place.z) * Vec3{std::sin(k * place.x), 0, std::cos(k * place.x)};
}

void check(const Settings& settings, const Domain& domain) {
  const Fields u = domain.state();
  const Peak worst = peak_over(
      "lodestone::solar::check_start", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        double sum = 0;
        for (int field = 0; field < mhd_count; ++field) {
          sum += u(field, at);
        }
        return sum - sum == 0 && u(Start::density, at) > 0 && u(Start::internal_energy, at) > 0
                   ? 0.0
                   : 1.0;
      });
  const std::string cell =
      domain.communicator().first_nonempty(worst.value > 0 ? domain.describe(worst.at) : "");
  if (!cell.empty()) {
    settings.problem_keys.reject(
        "name", "give " + cell + " finite values, with a positive density and internal energy");
  }
}

/// Turns the cell's velocity, internal energy and field in gauss into the saved fields.
KOKKOS_FUNCTION void conserve_cell(const Fields& u, Index at, Vec3 velocity, Vec3 added_field) {
  const double density = u(Start::density, at);
  u(state::energy, at) += 0.5 * density * dot(velocity, velocity);
  for (int axis = 0; axis < 3; ++axis) {
    u(state::momentum + axis, at) = density * velocity[axis];
    u(state::field + axis, at) = (u(Start::field + axis, at) + added_field[axis]) / gauss_per_unit;
  }
}

/// The layer at the given height, or else the lowest whose pressure is that of a photosphere.
int find_surface(const Settings& settings, const Start& start) {
  if (settings.additions.surface_level) {
    return *settings.additions.surface_level;
  }
  const double photospheric =
      settings.star ? settings.star->surface_pressure : 1e5 * settings.share_of_solar_gravity();
  for (int level = 0; level < settings.mesh.cells.z; ++level) {
    if (mean_gas(start, level).pressure < photospheric) {
      return level;
    }
  }
  return 0;
}

void take_magnetogram(const Maps& magnetogram, const Block& block, const Fields& map) {
  Driver driver(magnetogram, block);
  const DrivenValues values = driver.at(0);
  for_each(
      "lodestone::solar::take_magnetogram", map.range(), KOKKOS_LAMBDA(Index at) {
        map(0, at) = gauss_per_unit * values.value_or(mapped::field + 2, at, 0);
      });
  Kokkos::fence();
}

/// Adds the field of the magnetogram and the spots, which is potential above the surface.
void add_active_region(const Settings& settings, const Start& start) {
  const Additions& added = settings.additions;
  const Block& block = start.domain->block();
  const int surface = find_surface(settings, start);
  const double surface_pressure = mean_gas(start, surface).pressure;
  const Fields map("lodestone::solar::magnetogram", 1, columns_of(block));
  if (added.magnetogram) {
    take_magnetogram(*added.magnetogram, block, map);
  }
  for (const Spot& spot : added.spots) {
    add_spot_to_map(spot, block, map);
    deepen_spot(spot, surface, surface_pressure, start);
  }
  PotentialVolume potential(*start.domain, settings.potential_field);
  potential.take_map(map);
  potential.add(surface, 0, start.values);
  Kokkos::fence();
}

}  // namespace

MeanGas mean_gas(const Start& start, int level) {
  const Fields values = start.values;
  const eos::Gas gas = start.gas->device();
  const Domain& domain = *start.domain;
  const Vec3 sums = sum_everywhere(
      domain, own_layers(domain.block(), level, level + 1), KOKKOS_LAMBDA(Index at) {
        const double density = values(Start::density, at);
        const TablePlace<double> place =
            gas.locate(density, values(Start::internal_energy, at) / density);
        return Vec3{density, gas.pressure(place), gas.temperature(place)};
      });
  const Vec3 means = 1.0 / domain.mesh().cells.x / domain.mesh().cells.y * sums;
  return {means.x, means.y, means.z};
}

void start_problem(const Settings& settings, Domain& domain) {
  const Fields u = domain.state();
  const Block block = domain.block();
  const Start start{&domain, settings.gas.get(), settings.gravity, u};
  settings.problem->initialize(start);
  check(settings, domain);
  if (settings.additions.magnetogram || !settings.additions.spots.empty()) {
    add_active_region(settings, start);
  }
  const Stirring added = settings.additions.stirring;
  for_each(
      "lodestone::solar::start", block.interior(), KOKKOS_LAMBDA(Index at) {
        const Vec3 field = added.field + added.arcade * arcade_at(block, at);
        Vec3 velocity = load_vector<double>(u, Start::velocity, u.offset(at));
        velocity.z += added.noise * noise_at(block, at, added.seed);
        conserve_cell(u, at, velocity, field);
      });
}

std::vector<SettableField> settable_primitives() {
  return {{"density", positive},         {"velocity_x"},  {"velocity_y"},  {"velocity_z"},
          {"internal_energy", positive}, {"mag_field_x"}, {"mag_field_y"}, {"mag_field_z"}};
}

void conserve_primitives(const Block& block, const Fields& values) {
  for_each(
      "lodestone::solar::conserve", block.interior(), KOKKOS_LAMBDA(Index at) {
        conserve_cell(values, at, load_vector<double>(values, Start::velocity, values.offset(at)),
                      {});
      });
}

}  // namespace lodestone::solar::detail
