#include "start.hpp"

#include <numbers>

#include "lodestone/loops.hpp"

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

}  // namespace

void start_problem(const Settings& settings, Domain& domain) {
  const Fields u = domain.state();
  const Block block = domain.block();
  const Additions added = settings.additions;
  settings.problem->initialize({&domain, settings.gas.get(), settings.gravity, u});
  check(settings, domain);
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
