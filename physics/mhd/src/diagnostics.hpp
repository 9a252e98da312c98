#pragma once

#include <string>
#include <vector>

#include "cell.hpp"
#include "lodestone/solver.hpp"

namespace lodestone::mhd::detail {

/// The saved fields, in the order of `mhd::state`, and then the derived ones.
std::vector<FieldInfo> declared_fields();

/// The name of a primitive value stored at this position of the state, as input files have it.
std::string primitive_name(int field);

void derive_field(const std::string& name, const GasLaw& gas_law, const Fields& u,
                  const Fields& out);

/// Volume integrals, and the largest divergence of the field.
std::vector<Diagnostic> measure(const Block& block, const Fields& u);

KOKKOS_INLINE_FUNCTION double field_divergence(const Fields& u, Vec3 inverse_spacing, Index at) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int field = state::face_field + axis;
    sum += (u(field, at + along(axis)) - u(field, at)) * inverse_spacing[axis];
  }
  return sum;
}

}  // namespace lodestone::mhd::detail
