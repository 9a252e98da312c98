#pragma once

// The fields that snapshots hold on request: derivatives of the flow, and its dimensionless
// numbers.

#include <string>
#include <vector>

#include "cell.hpp"
#include "lodestone/domain.hpp"

namespace lodestone::mhd::detail {

std::vector<FieldInfo> flow_fields(const Layout& layout);

/// Returns false if `name` is none of them. The state needs one layer of ghosts round `out`.
bool derive_flow_field(const std::string& name, const GasLaw& gas_law, const Domain& domain,
                       const Fields& out);

}  // namespace lodestone::mhd::detail
