#pragma once

#include <span>

#include "io/file_job.hpp"

namespace lodestone::detail {

/// Rounds away the low bits that `bound` allows. The results are still plain floating-point
/// numbers, which deflate packs well and any reader opens.
void quantize(std::span<double> values, ErrorBound bound);

}  // namespace lodestone::detail
