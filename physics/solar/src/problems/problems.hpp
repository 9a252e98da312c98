#pragma once

#include "lodestone/solar/modules.hpp"

namespace lodestone::solar::detail {

using Problems = Registry<std::unique_ptr<Problem>>;

void add_stratified(Problems& problems);
/// From HDF5, and from a MURaM snapshot.
void add_from_files(Problems& problems);

}  // namespace lodestone::solar::detail
