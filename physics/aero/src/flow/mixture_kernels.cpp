#include "flow/fixed_kernels.hpp"

namespace lodestone::aero::detail {

std::unique_ptr<Kernels> mixture_kernels(bool turbulent) {
  return kernels_for<most_species>(turbulent);
}

}  // namespace lodestone::aero::detail
