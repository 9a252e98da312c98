#pragma once

#include <string>
#include <vector>

#include "lodestone/solver.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

inline const std::string potential_field = "potential";
inline const std::string sound_speed_field = "sound_speed";

/// The saved fields, in the order of `mhd::state`, and then the derived ones.
std::vector<FieldInfo> declared_fields(const Layout& layout);

/// The name that input files have for the primitive value at a position of the state.
std::string primitive_name(const Layout& layout, int field);

void derive_total_energy(const Layout& layout, const Fields& u, const Range& cells,
                         const Fields& out);
void derive_field(const std::string& name, const Settings& settings, const Fields& u,
                  const Fields& out);

/// Volume integrals, and the largest divergence of the field. `potential` is that of self-gravity.
std::vector<Diagnostic> measure(const Settings& settings, const Domain& domain,
                                const Fields& potential, double time = 0);

/// `faces` is the position of the field's first component.
KOKKOS_INLINE_FUNCTION double field_divergence(const Fields& u, int faces, const Metric& metric,
                                               Index at) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int field = faces + axis;
    const double upper = metric.area(axis, at + along(axis));
    sum += upper * (u(field, at + along(axis)) - u(field, at)) +
           (upper - metric.area(axis, at)) * u(field, at);
  }
  return sum / metric.volume(at);
}

}  // namespace lodestone::mhd::detail
