#pragma once

#include <cstdint>
#include <string>

#include "lodestone/range.hpp"

namespace lodestone {

enum class Role : std::uint8_t {
  saved,    ///< part of the state, in checkpoints, and by default in snapshots
  hidden,   ///< saved, but in snapshots only on request
  derived,  ///< computed for snapshots by Solver::derive
};

/// A solver's declaration of one field. Halos, boundaries, snapshots and restart follow from it.
/// Snapshots hold fields on cells only.
struct FieldInfo {
  std::string name{};
  std::string unit{};  ///< as yt spells it; empty for a pure number
  Place place = Place::cell;
  Role role = Role::saved;
  /// For a component of a vector, its axis: a reflecting wall across that axis flips its sign.
  int vector_axis = -1;
  /// Its name in the CF conventions. A file with such a field gives its coordinates in metres.
  std::string standard_name{};
  /// For a density times a concentration, the position of that density among the saved fields,
  /// which is earlier. Refinement then interpolates the concentration, and keeps it in its range.
  int carried_by = -1;
  /// For a derived field: true if snapshots hold it only when `output.fields` lists it.
  bool on_request = false;
};

}  // namespace lodestone
