#pragma once

#include "io/write_values.hpp"

namespace lodestone::detail {

/// Collective. Makes the file appear whole or not at all, then does what follows from it: a
/// snapshot's picture and XDMF entry, or the removal of old checkpoints.
void write_file(const FileJob& job, const Communicator& writers, const PieceSource& source);

}  // namespace lodestone::detail
