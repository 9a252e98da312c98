#pragma once

#include "physics.hpp"

namespace lodestone::cloud::detail {

std::vector<FieldInfo> declared_fields(const Settings& settings);
std::vector<MapInfo> declared_maps(const Settings& settings);

/// The columns must have been described.
void derive_field(const std::string& name, const Settings& settings, const Domain& domain,
                  const ColumnPhysics& physics, const Fields& out);

std::vector<Diagnostic> measure(const Settings& settings, const Domain& domain,
                                const ColumnPhysics& physics);

Fault worst_cell(const Domain& domain);

}  // namespace lodestone::cloud::detail
