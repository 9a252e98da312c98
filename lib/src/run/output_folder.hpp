#pragma once

#include <string>

#include "run/plan.hpp"

namespace lodestone::detail {

/// Collective. Throws an InputError if the run would replace another run's files without leave.
void check_output_folder(const Plan& plan, const Communicator& ranks);

/// Collective. Makes the folder and clears the way for this run. Returns a line for the log if
/// files were moved or removed.
std::string prepare_output_folder(const Plan& plan, const Communicator& ranks);

}  // namespace lodestone::detail
