#pragma once

#include <string>
#include <vector>

#include "lodestone/input.hpp"
#include "run/schedule.hpp"

namespace lodestone::detail {

struct RunOutline;

/// A small table that is worked out from whole fields, and gains rows as the run goes on: one of
/// [output.profile.NAME] or [output.spectrum.NAME].
struct Summary {
  enum class Kind : std::uint8_t { profile, spectrum };

  Kind kind = Kind::profile;
  std::string file{};  ///< within the output folder
  std::vector<std::string> fields{};
  Schedule schedule{};
  int axis = 0;   ///< along which a profile runs
  int level = 0;  ///< of the uniform mesh that it describes, in a refined run
};

/// `keys` is [output]. A summary without an interval of its own takes `history`.
std::vector<Summary> read_summaries(const Section& keys, const RunOutline& run,
                                    const Schedule& history);

}  // namespace lodestone::detail
