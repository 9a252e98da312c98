#include "diagnostics.hpp"

#include <array>

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

struct Totals {
  double mass = 0;
  Vec3 momentum;
  Vec3 energies;  ///< twice the kinetic, twice the magnetic, and the total
  double divergence = 0;

  friend constexpr Totals operator+(const Totals& a, const Totals& b) {
    return {a.mass + b.mass, a.momentum + b.momentum, a.energies + b.energies,
            std::max(a.divergence, b.divergence)};
  }
};

void add_vector(std::vector<FieldInfo>& fields, const std::string& name, const std::string& unit,
                Role role, bool on_faces = false) {
  for (int axis = 0; axis < 3; ++axis) {
    fields.push_back(
        {name + "_" + "xyz"[axis], unit, on_faces ? face(axis) : Place::cell, role, axis});
  }
}

void derive_pressure(const GasLaw& gas_law, const Fields& u, const Fields& out) {
  const double ratio = gas_law.gamma - 1;
  if (gas_law.ideal()) {  // without a call in the loop, which would stop it vectorising
    for_each(
        "lodestone::mhd::derive_pressure", out.range(),
        KOKKOS_LAMBDA(Index at) { out(0, at) = ratio * flow_at(u, at).internal_energy; });
    return;
  }
  for_each(
      "lodestone::mhd::derive_pressure", out.range(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = flow_at(u, at);
        out(0, at) =
            flow.physical() ? gas_law.pressure(flow) : std::numeric_limits<double>::quiet_NaN();
      });
}

}  // namespace

std::vector<FieldInfo> declared_fields() {
  std::vector<FieldInfo> fields{{"density", "code_mass/code_length**3"}};
  add_vector(fields, "momentum", "code_mass/(code_length**2*code_time)", Role::hidden);
  fields.push_back({"total_energy", "code_pressure", Place::cell, Role::hidden});
  add_vector(fields, "face_field", "code_magnetic", Role::hidden, true);
  fields.push_back({"pressure", "code_pressure", Place::cell, Role::derived});
  add_vector(fields, "velocity", "code_length/code_time", Role::derived);
  add_vector(fields, "mag_field", "code_magnetic", Role::derived);
  return fields;
}

std::string primitive_name(int field) {
  constexpr std::array<const char*, state_count> names{
      "density",  "velocity_x",   "velocity_y",   "velocity_z",
      "pressure", "face_field_x", "face_field_y", "face_field_z"};
  return names.at(static_cast<std::size_t>(field));
}

void derive_field(const std::string& name, const GasLaw& gas_law, const Fields& u,
                  const Fields& out) {
  const int axis = name.back() - 'x';
  if (name == "pressure") {
    derive_pressure(gas_law, u, out);
  } else if (name.starts_with("velocity")) {
    for_each(
        "lodestone::mhd::derive_velocity", out.range(), KOKKOS_LAMBDA(Index at) {
          out(0, at) = u(state::momentum + axis, at) / u(state::density, at);
        });
  } else {
    const Index step = along(axis);
    const int field = state::face_field + axis;
    for_each(
        "lodestone::mhd::derive_field", out.range(),
        KOKKOS_LAMBDA(Index at) { out(0, at) = 0.5 * (u(field, at) + u(field, at + step)); });
  }
}

std::vector<Diagnostic> measure(const Block& block, const Fields& u) {
  const Vec3 inverse_spacing = block.inverse_spacing();
  const Totals sums = reduce(
      "lodestone::mhd::history", block.interior(), Totals{},
      KOKKOS_LAMBDA(Index at) {
        const double density = u(state::density, at);
        const Vec3 momentum{u(state::momentum, at), u(state::momentum + 1, at),
                            u(state::momentum + 2, at)};
        return Totals{density,
                      momentum,
                      {square_norm(momentum) / density, square_norm(centre_field(u, u.offset(at))),
                       u(state::energy, at)},
                      simd::abs(field_divergence(u, inverse_spacing, at))};
      },
      lodestone::detail::Add{});
  const double volume = block.cell_volume();
  return {{"mass", volume * sums.mass},
          {"momentum_x", volume * sums.momentum.x},
          {"momentum_y", volume * sums.momentum.y},
          {"momentum_z", volume * sums.momentum.z},
          {"kinetic_energy", 0.5 * volume * sums.energies.x},
          {"magnetic_energy", 0.5 * volume * sums.energies.y},
          {"total_energy", volume * sums.energies.z},
          {"max_div_b", sums.divergence, Reduction::max}};
}

}  // namespace lodestone::mhd::detail
