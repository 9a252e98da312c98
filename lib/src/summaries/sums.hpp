#pragma once

#include <vector>

#include "lodestone/fields.hpp"

namespace lodestone::detail {

/// For each block, the sums of field 0 over the two axes other than `axis`, one block after
/// another. They are added on the device in a fixed order, so that threads change no bit.
std::vector<double> sum_across(const Fields& values, int axis);

}  // namespace lodestone::detail
