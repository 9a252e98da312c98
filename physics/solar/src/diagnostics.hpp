#pragma once

#include "lodestone/radiation/transfer.hpp"
#include "lodestone/solver.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {

/// The state and what snapshots derive from it, bar the optical depth.
std::vector<FieldInfo> declared_fields(const Settings& settings);

void derive_field(const std::string& name, const Work& work, const Fields& u, const Fields& out);

std::vector<Diagnostic> measure(const Work& work, const Fields& u);

struct Light {
  double effective_temperature;
  double contrast;  ///< of the vertical intensity
};

/// Collective. `light` is radiation::Transfer::emergent.
Light measure_light(const Domain& domain, const Fields& light);

}  // namespace lodestone::solar::detail
