#pragma once

#include <string>

#include "run/plan.hpp"

namespace lodestone::detail {

struct Staging {
  std::int64_t piece;  ///< the most values in one piece
  std::int64_t total;  ///< values in all
};

/// Room for one file of each series and a checkpoint, or what `output.staging_mib` allows.
Staging staging_for(const Plan& plan, const Block& block);

struct MemoryNeed {
  double fields;   ///< bytes where the kernels run
  double staging;  ///< bytes on the host
};

MemoryNeed memory_for(const Plan& plan, const Block& block);

/// Collective. Why the compute ranks cannot have what they need; empty if they can.
std::string find_memory_shortage(const MemoryNeed& need, const Communicator& ranks);

/// Such as "1610612736 bytes (1.5 GiB)".
std::string describe_bytes(double bytes);

}  // namespace lodestone::detail
