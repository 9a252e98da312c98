#pragma once

#include "lodestone/radiation/transfer.hpp"
#include "lodestone/solver.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {

/// The state and what snapshots derive from it, bar the optical depth.
std::vector<FieldInfo> declared_fields(const Settings& settings);

void derive_field(const std::string& name, const Work& work, const Fields& u, const Fields& out);

std::vector<Diagnostic> measure(const Work& work, const Fields& u);

/// Collective. The effective temperature, and the contrast of the vertical intensity.
std::vector<Diagnostic> measure_light(const Domain& domain, const radiation::Transfer& transfer);

}  // namespace lodestone::solar::detail
