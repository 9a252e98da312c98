#pragma once

#include <string>
#include <vector>

#include "formula/graph.hpp"
#include "formula/tokens.hpp"

namespace lodestone::detail {

std::vector<std::string> function_names();

/// The node of a call of any function but `noise`. Throws a FormulaMistake for an unknown name, or
/// for too few or too many arguments.
int call_in(FormulaGraph& graph, const Token& name, const std::vector<int>& arguments);

/// Noise from -1 to 1, which is a function of the `seeds` alone.
int noise_of(FormulaGraph& graph, const std::vector<int>& seeds);

}  // namespace lodestone::detail
