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

/// Collective. Why the compute ranks cannot have what they need; empty if they can. Each rank
/// has `held` bytes of fields already, which it will free.
std::string find_memory_shortage(const MemoryNeed& need, const Communicator& ranks,
                                 double held = 0);

/// What to do about that before a run.
inline std::string memory_remedy(const Plan& plan) {
  return plan.declaration.particles.empty() ? "; use fewer cells or more nodes"
                                            : "; use fewer cells, fewer particles or more nodes";
}

/// Such as "1610612736 bytes (1.5 GiB)".
std::string describe_bytes(double bytes);

}  // namespace lodestone::detail
