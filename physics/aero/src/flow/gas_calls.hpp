#pragma once

#include "flow/work.hpp"

namespace lodestone::aero::detail {

/// Whether the gas is a built-in one, whose calls the compiler can see through.
bool can_inline(const Gas& gas);

/// Sets the primitive fields but the shock sensor, ghosts too, and the chemistry fields.
void call_gas(const Work& work, const DevicePtr<Gas>& gas, bool inlined);

}  // namespace lodestone::aero::detail
