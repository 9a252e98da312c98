#pragma once

// A run's fields as arrays on the host that cover the whole mesh, with x fastest.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lodestone/simulation.hpp"

namespace lodestone {

/// A field or a map's quantity, and the shape of its array.
struct WholeField {
  FieldInfo info{};
  /// One longer on the axes where it lies between cells. A map is one cell thick.
  Index shape{};
  std::optional<int> map_axis{};  ///< along which it looks, if it is a map
  bool on_corners = false;        ///< as in MapInfo
};

/// All that `read_whole_field` can give. A mesh of many blocks gives the fields on cells, on the
/// uniform mesh of `level`, as snapshots do.
std::vector<WholeField> whole_fields(Simulation& simulation, int level = 0);

/// Collective. Fills `values`, on every rank.
void read_whole_field(Simulation& simulation, const std::string& name, std::span<double> values,
                      int level = 0);

/// Throws an InputError, which says what can be set instead, unless this field can.
SettableField find_settable(Simulation& simulation, const std::string& name);

/// Collective. Sets some of Solver::settable_fields, and the others keep their values. Each rank
/// takes its own part of the arrays that it gives. On a periodic axis the last face is taken from
/// the first. An InputError reaches every rank, and leaves the state as it was.
void set_whole_fields(Simulation& simulation,
                      const std::map<std::string, std::span<const double>>& given);

}  // namespace lodestone
