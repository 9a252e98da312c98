#pragma once

#include <optional>

#include "driving/emergence.hpp"
#include "driving/map_file.hpp"
#include "lodestone/formula_program.hpp"

namespace lodestone::solar::detail {

/// Quantities over a horizontal plane and time. They come from one of three sources.
struct Maps {
  MapFlags given{};
  std::optional<MapFile> file{};
  std::optional<FormulaProgram> formulas{};  ///< one for each quantity
  std::optional<Emergence> emergence{};
  bool is_wall = false;  ///< whether they let no gas through, and tie the field to their flow
  double start = 0;      ///< the maps' time when the run's is 0

  /// Otherwise the bottom is simply open.
  bool act_at(double time) const { return !emergence || emergence->is_entering(time); }
  bool has_electric_field() const {
    return given[mapped::electric_field] || given[mapped::electric_field + 1];
  }
};

/// The maps of a driven bottom, from [bottom].
Maps read_bottom_maps(const Section& keys, const Mesh& mesh);

/// The maps of [emergence].
Maps read_emergence(const Section& keys, const Mesh& mesh);

/// The map of B_z in [magnetogram].
Maps read_magnetogram(const Section& keys, const Mesh& mesh);

/// The key `position`, a pair of x and y within the box. By default it is the middle.
Vec3 read_horizontal_position(const Section& keys, const Mesh& mesh);

}  // namespace lodestone::solar::detail
