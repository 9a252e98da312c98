#include "flow/fixed_kernels.hpp"

namespace lodestone::aero::detail {

std::unique_ptr<Kernels> single_gas_kernels(bool turbulent) { return kernels_for<1>(turbulent); }

}  // namespace lodestone::aero::detail
