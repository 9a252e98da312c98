#include "flow_fields.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Central differences of the velocity or of the magnetic field, on any mesh.
struct VectorDerivatives {
  Fields u;
  Metric metric;
  Layout layout;
  bool magnetic;

  KOKKOS_FUNCTION double value(int component, Index at) const {
    return magnetic ? centre_field(u, u.offset(at), layout)[component]
                    : u(state::momentum + component, at) / u(state::density, at);
  }

  /// Of one component, per length along `axis`. It is of second order on a stretched mesh too.
  KOKKOS_FUNCTION double slope(int component, int axis, Index at) const {
    const double per_length = metric.per_length(axis, at);
    if (per_length == 0) {
      return 0;
    }
    const Index step = along(axis);
    const double centre = metric.position(at)[axis];
    const double down = centre - metric.position(at - step)[axis];
    const double up = metric.position(at + step)[axis] - centre;
    const double own = value(component, at);
    const double below = (own - value(component, at - step)) / down;
    const double above = (value(component, at + step) - own) / up;
    return (up * below + down * above) / ((up + down) * metric.scale(axis, at));
  }

  KOKKOS_FUNCTION double curl(int axis, Index at) const {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    const Bending<double> bend = metric.bending(at);
    return (slope(last, next, at) + bend(last, next) * value(last, at)) -
           (slope(next, last, at) + bend(next, last) * value(next, at));
  }

  KOKKOS_FUNCTION double divergence(Index at) const {
    const Bending<double> bend = metric.bending(at);
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      sum += slope(axis, axis, at) + (bend(1, axis) + bend(2, axis)) * value(axis, at);
    }
    return sum;
  }
};

/// The curl along `axis`, or the divergence if that is negative.
void derive_derivative(const VectorDerivatives& vector, int axis, const Fields& out) {
  for_each(
      "lodestone::mhd::derive_derivative", out.range(), KOKKOS_LAMBDA(Index at) {
        out(0, at) = axis < 0 ? vector.divergence(at) : vector.curl(axis, at);
      });
}

/// The plasma beta, or else the Mach number.
void derive_number(const GasLaw& gas_law, const Fields& u, bool beta, const Fields& out) {
  for_each(
      "lodestone::mhd::derive_number", out.range(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        if (!flow.physical()) {
          out(0, at) = std::numeric_limits<double>::quiet_NaN();
        } else if (beta) {
          out(0, at) = 2 * gas_law.pressure(flow) / square_norm(flow.field);
        } else {
          out(0, at) =
              std::sqrt(flow.density * square_norm(flow.velocity) / gas_law.stiffness(flow));
        }
      });
}

}  // namespace

std::vector<FieldInfo> flow_fields(const Layout& layout) {
  std::vector<FieldInfo> fields;
  const auto add = [&](const std::string& name, const std::string& unit, int axis = -1) {
    fields.push_back({.name = name,
                      .unit = unit,
                      .role = Role::derived,
                      .vector_axis = axis,
                      .on_request = true});
  };
  add("mach_number", "");
  add("velocity_divergence", "1/code_time");
  for (int axis = 0; axis < 3; ++axis) {
    add(std::string("vorticity_") + "xyz"[axis], "1/code_time", axis);
  }
  for (int axis = 0; axis < 3 && layout.magnetic; ++axis) {
    add(std::string("current_") + "xyz"[axis], "code_magnetic/code_length", axis);
  }
  if (layout.magnetic) {
    add("plasma_beta", "");
  }
  return fields;
}

bool derive_flow_field(const std::string& name, const GasLaw& gas_law, const Domain& domain,
                       const Fields& out) {
  if (name == "mach_number" || name == "plasma_beta") {
    derive_number(gas_law, domain.state(), name == "plasma_beta", out);
  } else if (name == "velocity_divergence") {
    derive_derivative({domain.state(), domain.metric(), gas_law.layout, false}, -1, out);
  } else if (name.starts_with("vorticity_") || name.starts_with("current_")) {
    derive_derivative(
        {domain.state(), domain.metric(), gas_law.layout, name.starts_with("current_")},
        name.back() - 'x', out);
  } else {
    return false;
  }
  return true;
}

}  // namespace lodestone::mhd::detail
