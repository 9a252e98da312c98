#include "diagnostics.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::solar::detail {

using Cell = ConservedOf<double>;

/// The derived fields, in the order of `derived_fields`.
enum class Derived : std::uint8_t {
  velocity = 0,
  field = 3,
  internal_energy = 6,
  pressure,
  temperature,
  sound_speed,
  entropy,
  electron_density,
  heating
};

struct Derive {
  Work work;
  Fields u;
  Fields out;
  int which;

  KOKKOS_FUNCTION double value(Index at) const {
    const Cell cell = Cell::from(u, u.offset(at));
    const double energy = cell.internal_energy(1 / cell.density);
    switch (static_cast<Derived>(which)) {
      case Derived::internal_energy:
        return energy;
      case Derived::pressure:
        return work.thermal(thermal::pressure, at);
      case Derived::temperature:
        return work.thermal(thermal::temperature, at);
      case Derived::sound_speed:
        return std::sqrt(work.gas.sound_speed_squared(cell.density, energy / cell.density));
      case Derived::entropy:
        return work.gas.entropy(work.gas.locate(cell.density, energy / cell.density));
      case Derived::electron_density:
        return work.gas.electron_density(work.gas.locate(cell.density, energy / cell.density));
      case Derived::heating:
        return work.held(held::heating, at);
      default:
        return which < static_cast<int>(Derived::field) ? cell.momentum[which] / cell.density
                                                        : gauss_per_unit * cell.field[which % 3];
    }
  }

  KOKKOS_FUNCTION void operator()(Index at) const { out(0, at) = value(at); }
};

namespace {

void add_vector(std::vector<FieldInfo>& fields, const std::string& name, const std::string& unit,
                Role role) {
  for (const char* axis : {"_x", "_y", "_z"}) {
    fields.push_back({.name = name + axis, .unit = unit, .role = role});
  }
}

std::vector<FieldInfo> derived_fields() {
  std::vector<FieldInfo> fields;
  add_vector(fields, "velocity", "cm/s", Role::derived);
  add_vector(fields, "mag_field", "gauss", Role::derived);
  for (const auto& [name, unit] : {std::pair{"internal_energy", "erg/cm**3"},
                                   {"pressure", "dyn/cm**2"},
                                   {"temperature", "K"},
                                   {"sound_speed", "cm/s"},
                                   {"entropy", "erg/g/K"},
                                   {"electron_density", "1/cm**3"},
                                   {"radiative_heating", "erg/cm**3/s"}}) {
    fields.push_back({.name = name, .unit = unit, .role = Role::derived});
  }
  return fields;
}

}  // namespace

std::vector<FieldInfo> declared_fields(const Settings& settings) {
  std::vector<FieldInfo> fields{{.name = "density", .unit = "g/cm**3"}};
  add_vector(fields, "momentum", "g/cm**2/s", Role::hidden);
  fields.push_back({.name = "gas_energy", .unit = "erg/cm**3", .role = Role::hidden});
  add_vector(fields, "scaled_field", "", Role::hidden);
  if (settings.conducts()) {
    fields.push_back({.name = heat_flux_name, .role = Role::hidden});
  }
  fields.push_back({.name = "cleaning_potential", .role = Role::hidden});
  std::ranges::copy(derived_fields(), std::back_inserter(fields));
  return fields;
}

void derive_field(const std::string& name, const Work& work, const Fields& u, const Fields& out) {
  const std::vector<FieldInfo> fields = derived_fields();
  const auto which = std::ranges::find(fields, name, &FieldInfo::name) - fields.begin();
  for_each("lodestone::solar::derive", out.range(), Derive{work, u, out, static_cast<int>(which)});
}

std::vector<Diagnostic> measure(const Work& work, const Fields& u) {
  const Range cells = work.block.interior();
  const double volume = work.block.cell_volume();
  const Vec3 per_length = work.block.inverse_spacing();
  const Vec3 energies =
      volume * reduce(
                   "lodestone::solar::energies", cells, Vec3{},
                   KOKKOS_LAMBDA(Index at) {
                     const Cell cell = Cell::from(u, u.offset(at));
                     return Vec3{0.5 * dot(cell.momentum, cell.momentum) / cell.density,
                                 0.5 * dot(cell.field, cell.field), cell.energy};
                   },
                   Add{});
  const double mass = sum_over(
      "lodestone::solar::mass", cells, KOKKOS_LAMBDA(Index at) { return u(state::density, at); });
  const auto peaks = reduce(
      "lodestone::solar::peaks", cells, std::array<double, 3>{},
      KOKKOS_LAMBDA(Index at) {
        const Cell cell = Cell::from(u, u.offset(at));
        return std::array<double, 3>{
            std::fabs(divergence<double>(u, state::field, u.offset(at), per_length)),
            dot(cell.field, cell.field),
            dot(cell.momentum, cell.momentum) / (cell.density * cell.density)};
      },
      EachLarger{});
  return {{"mass", volume * mass},
          {"kinetic_energy", energies.x},
          {"magnetic_energy", energies.y},
          {"total_energy", energies.y + energies.z},
          {"max_div_b", gauss_per_unit * peaks[0], Reduction::max},
          {"max_field", gauss_per_unit * std::sqrt(peaks[1]), Reduction::max},
          {"max_speed", std::sqrt(peaks[2]), Reduction::max}};
}

Light measure_light(const Domain& domain, const Fields& light) {
  using radiation::Transfer;
  const Block& block = domain.block();
  // The light is zero on the blocks that do not reach the top.
  const Vec3 own = reduce(
      "lodestone::solar::light", block.interior().with(2, 0, 1), Vec3{},
      KOKKOS_LAMBDA(Index at) {
        const double intensity = light(Transfer::vertical_intensity, at);
        return Vec3{light(Transfer::flux, at), intensity, intensity * intensity};
      },
      Add{});
  std::array sums{own.x, own.y, own.z};
  domain.communicator().reduce(sums, Reduction::sum);
  const double columns = static_cast<double>(block.mesh_cells.x) * block.mesh_cells.y;
  const double variance = sums[1] > 0 ? columns * sums[2] / (sums[1] * sums[1]) - 1 : 0;
  return {std::pow(sums[0] / columns / radiation::stefan_boltzmann, 0.25),
          std::sqrt(std::max(variance, 0.0))};
}

}  // namespace lodestone::solar::detail
