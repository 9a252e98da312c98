#pragma once

#include "wavefront.hpp"

namespace lodestone::radiation::detail {

/// Fills Transfer::cells from the moments on the corners.
void find_heating(const Block& block, int bins, const Fields& moments, const Fields& cells);

}  // namespace lodestone::radiation::detail
