#pragma once

#include "wavefront.hpp"

namespace lodestone::radiation::detail {

/// Fills Transfer::cells from the moments on the corners.
template <class Real>
void find_heating(const Block& block, int bins, const BasicFields<Real>& moments,
                  const Fields& cells);

}  // namespace lodestone::radiation::detail
