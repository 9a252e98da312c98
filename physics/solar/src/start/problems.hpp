#pragma once

#include "lodestone/solar/modules.hpp"

namespace lodestone::solar::detail {

using Problems = Registry<std::unique_ptr<Problem>>;

void add_stratified(Problems& problems);
void add_from_file(Problems& problems);
void add_muram_snapshot(Problems& problems);

}  // namespace lodestone::solar::detail
