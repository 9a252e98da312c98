#pragma once

#include <vector>

#include "lodestone/formula_program.hpp"

namespace lodestone::detail {

struct Assembly {
  std::vector<Instruction> code;
  std::vector<int> variables;  ///< those that go into the first slots
  unsigned given = 0;          ///< a bit for each formula that is not just 0
};

/// Throws an InputError if the slots are too few.
Assembly assemble(const std::vector<Formula>& formulas);

}  // namespace lodestone::detail
