#pragma once

// Functions of the temperature, as power laws: thin losses, and the responses of instruments.

#include "lodestone/solar/modules.hpp"

namespace lodestone::solar::detail {

/// "klimchuk", built in; "table", read from a text file; and "none".
Registry<LossCurve> builtin_losses();

/// The table in the file under the key `response`, from its column under the key `column`.
LossCurve read_response(const Section& keys);

}  // namespace lodestone::solar::detail
