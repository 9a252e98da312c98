#include "diagnostics.hpp"

#include <array>

#include "lodestone/loops.hpp"
#include "scheme/lever_arm.hpp"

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
        KOKKOS_LAMBDA(Index at) { out(0, at) = ratio * gas_law.flow(u, at).internal_energy; });
    return;
  }
  for_each(
      "lodestone::mhd::derive_pressure", out.range(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        out(0, at) =
            flow.physical() ? gas_law.pressure(flow) : std::numeric_limits<double>::quiet_NaN();
      });
}

/// The temperature of an ideal gas is this times its pressure over its density.
double temperature_scale(const Settings& settings) {
  return settings.cooling() != nullptr ? settings.cooling()->curve().temperature_scale : 1;
}

void derive_temperature(const GasLaw& gas_law, double scale, const Fields& u, const Fields& out) {
  if (gas_law.ideal()) {
    const double factor = scale * (gas_law.gamma - 1);
    for_each(
        "lodestone::mhd::derive_temperature", out.range(), KOKKOS_LAMBDA(Index at) {
          const Flow<double> flow = gas_law.flow(u, at);
          out(0, at) = factor * flow.internal_energy / flow.density;
        });
    return;
  }
  for_each(
      "lodestone::mhd::derive_temperature", out.range(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        out(0, at) = flow.physical()
                         ? gas_law.module->temperature(flow.density, flow.internal_energy)
                         : std::numeric_limits<double>::quiet_NaN();
      });
}

void derive_sound_speed(const GasLaw& gas_law, const Fields& u, const Fields& out) {
  for_each(
      "lodestone::mhd::derive_sound_speed", out.range(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        out(0, at) = flow.physical() ? std::sqrt(gas_law.stiffness(flow) / flow.density)
                                     : std::numeric_limits<double>::quiet_NaN();
      });
}

void derive_ratio(const Fields& u, int field, const Fields& out) {
  for_each(
      "lodestone::mhd::derive_ratio", out.range(),
      KOKKOS_LAMBDA(Index at) { out(0, at) = u(field, at) / u(state::density, at); });
}

Totals find_totals(const Domain& domain, const Layout& layout) {
  const Metric metric = domain.metric();
  const Fields u = domain.state();
  return reduce(
      "lodestone::mhd::history", domain.block().interior(), Totals{},
      KOKKOS_LAMBDA(Index at) {
        const double volume = metric.volume(at);
        const Flow<double> flow = flow_at(u, at, layout);
        const Vec3 momentum{u(state::momentum, at), u(state::momentum + 1, at),
                            u(state::momentum + 2, at)};
        return Totals{
            volume * flow.density, volume * momentum,
            volume * Vec3{square_norm(momentum) / flow.density, square_norm(flow.field),
                          layout.has_energy() ? u(state::energy, at) : flow.total_energy()},
            layout.magnetic ? simd::abs(field_divergence(u, layout.face_field(), metric, at)) : 0};
      },
      Add{});
}

double integral_of(const Domain& domain, int field) {
  const Metric metric = domain.metric();
  const Fields u = domain.state();
  return sum_over(
      "lodestone::mhd::integral", domain.block().interior(),
      KOKKOS_LAMBDA(Index at) { return metric.volume(at) * u(field, at); });
}

/// Round the axis of a curved mesh, as seen from a frame at rest.
double angular_momentum(const Domain& domain, const LeverArm& lever, double rotation) {
  const Metric metric = domain.metric();
  const Fields u = domain.state();
  const int azimuth = azimuth_axis(metric.geometry());
  return sum_over(
      "lodestone::mhd::angular_momentum", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        const double arm = lever.of(metric, azimuth, at);
        return metric.volume(at) * arm *
               (u(state::momentum + azimuth, at) + rotation * arm * u(state::density, at));
      });
}

double potential_energy(const Domain& domain, const Settings& settings, const Fields& own,
                        double time) {
  const Metric metric = domain.metric();
  const Fields u = domain.state();
  const ExternalPotential external = settings.gravity.external().at(time);
  const double tide = settings.frame.tide();
  return sum_over(
      "lodestone::mhd::potential_energy", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        const Vec3 r = metric.position(at);
        return metric.volume(at) * u(state::density, at) *
               (external(r) + tide * r.x * r.x + (own.count() > 0 ? 0.5 * own(0, at) : 0));
      });
}

}  // namespace

std::vector<FieldInfo> declared_fields(const Layout& layout) {
  const std::string density_unit = "code_mass/code_length**3";
  std::vector<FieldInfo> fields{{"density", density_unit}};
  add_vector(fields, "momentum", "code_mass/(code_length**2*code_time)", Role::hidden);
  if (layout.has_energy()) {
    fields.push_back({"total_energy", "code_pressure", Place::cell, Role::hidden});
  }
  if (layout.magnetic) {
    add_vector(fields, "face_field", "code_magnetic", Role::hidden, true);
  }
  for (int index = 0; index < layout.scalars; ++index) {
    fields.push_back(
        {"scalar_density_" + std::to_string(index), density_unit, Place::cell, Role::hidden});
    fields.back().carried_by = state::density;
  }
  if (!layout.has_energy()) {
    fields.push_back({.name = "total_energy",
                      .unit = "code_pressure",
                      .role = Role::derived,
                      .on_request = true});
  }
  fields.push_back({"pressure", "code_pressure", Place::cell, Role::derived});
  fields.push_back({"temperature", "code_temperature", Place::cell, Role::derived});
  add_vector(fields, "velocity", "code_length/code_time", Role::derived);
  if (layout.magnetic) {
    add_vector(fields, "mag_field", "code_magnetic", Role::derived);
  }
  for (int field = layout.first_scalar(); field < layout.count(); ++field) {
    fields.push_back({primitive_name(layout, field), "", Place::cell, Role::derived});
  }
  return fields;
}

std::string primitive_name(const Layout& layout, int field) {
  constexpr std::array<const char*, state::first_scalar(true)> names{
      "density",  "velocity_x",   "velocity_y",   "velocity_z",
      "pressure", "face_field_x", "face_field_y", "face_field_z"};
  const int place = layout.is_face(field) ? state::face_field + field - layout.face_field() : field;
  return field < layout.first_scalar() ? names.at(static_cast<std::size_t>(place))
                                       : "scalar_" + std::to_string(field - layout.first_scalar());
}

void derive_total_energy(const Layout& layout, const Fields& u, const Range& cells,
                         const Fields& out) {
  for_each(
      "lodestone::mhd::derive_total_energy", cells,
      KOKKOS_LAMBDA(Index at) { out(0, at) = flow_at(u, at, layout).total_energy(); });
}

void derive_field(const std::string& name, const Settings& settings, const Fields& u,
                  const Fields& out) {
  const GasLaw gas_law = settings.gas_law();
  const int axis = name.back() - 'x';
  if (name == "pressure") {
    derive_pressure(gas_law, u, out);
  } else if (name == "temperature") {
    derive_temperature(gas_law, temperature_scale(settings), u, out);
  } else if (name == "total_energy") {
    derive_total_energy(gas_law.layout, u, out.range(), out);
  } else if (name == sound_speed_field) {
    derive_sound_speed(gas_law, u, out);
  } else if (name.starts_with("velocity")) {
    derive_ratio(u, state::momentum + axis, out);
  } else if (name.starts_with("scalar")) {
    derive_ratio(u, gas_law.layout.first_scalar() + std::stoi(name.substr(name.find('_') + 1)),
                 out);
  } else {
    const Index step = along(axis);
    const int field = gas_law.layout.face_field() + axis;
    for_each(
        "lodestone::mhd::derive_field", out.range(),
        KOKKOS_LAMBDA(Index at) { out(0, at) = 0.5 * (u(field, at) + u(field, at + step)); });
  }
}

std::vector<Diagnostic> measure(const Settings& settings, const Domain& domain,
                                const Fields& potential, double time) {
  const Layout& layout = settings.layout;
  const Totals sums = find_totals(domain, layout);
  std::vector<Diagnostic> columns{{"mass", sums.mass},
                                  {"momentum_x", sums.momentum.x},
                                  {"momentum_y", sums.momentum.y},
                                  {"momentum_z", sums.momentum.z},
                                  {"kinetic_energy", 0.5 * sums.energies.x},
                                  {"magnetic_energy", 0.5 * sums.energies.y},
                                  {"total_energy", sums.energies.z},
                                  {"max_div_b", sums.divergence, Reduction::max}};
  if (settings.mesh.curved()) {
    columns.push_back({"angular_momentum",
                       angular_momentum(domain, LeverArm(settings), settings.frame.rotation)});
  }
  if (settings.has_potential_energy()) {
    columns.push_back({"potential_energy", potential_energy(domain, settings, potential, time)});
  }
  for (int field = layout.first_scalar(); field < layout.count(); ++field) {
    columns.push_back({primitive_name(layout, field) + "_mass", integral_of(domain, field)});
  }
  return columns;
}

}  // namespace lodestone::mhd::detail
