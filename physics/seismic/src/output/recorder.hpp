#pragma once

#include "case.hpp"
#include "scheme/state.hpp"

namespace lodestone::seismic::detail {

/// The traces of one block's stations. They stay on the device until they are written.
class Recorder {
 public:
  /// `run` must outlive it.
  Recorder(const Case& run, const State& state);

  static double bytes(const Case& run, const Range& own);

  /// Notes the channels that come from the stresses, or else the others, as they are before step
  /// number `step`, counted from 0. The fields that it reads need their ghosts.
  void record(std::int64_t step, bool stresses) const;

  /// Collective. Writes what this many steps have recorded.
  void write(std::int64_t steps, const Communicator& ranks) const;

  std::vector<OwnArray> kept(std::int64_t steps) const;

 private:
  OwnArray kept(const std::string& name, const Array& array, int samples) const;

  const Case* run_;
  State state_;
  std::vector<int> stations_;  ///< positions in Stations::list
  Kokkos::View<Index*> cells_;
  Kokkos::View<Channel*> channels_;
  Array traces_;  ///< over (sample, channel, station)
  Array sums_;    ///< the integrals so far, for displacement and strain, over (0, channel, station)
};

}  // namespace lodestone::seismic::detail
