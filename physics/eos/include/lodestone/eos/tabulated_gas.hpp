#pragma once

#include "lodestone/eos/equation_of_state.hpp"
#include "lodestone/eos/gas_table.hpp"

namespace lodestone::eos {

/// A gas table as a device module. Call its functions in kernels only.
DevicePtr<EquationOfState> tabulated_gas(const GasTable& table);

/// Registers each table whose name is not yet taken.
void add_tabulated_gases(Registry<DevicePtr<EquationOfState>>& registry,
                         const GasTables& tables = builtin_gas_tables());

}  // namespace lodestone::eos
