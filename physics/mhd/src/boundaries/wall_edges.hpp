#pragma once

#include <vector>

#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The electric field along the walls whose modules set it, or that conduct round a module's part.
class WallEdges {
 public:
  explicit WallEdges(const Workspace& work);

  /// Changes the edges in those walls. The energy that crosses a covered face changes with them.
  template <class Real>
  void set(const Stage<Real>& stage, Values edges) const;

 private:
  struct Side {
    Wall wall;
    Range faces;     ///< of this rank, in the wall
    Fields changes;  ///< to each component, and then whether the module covers each face
  };

  const Workspace* work_;
  AxisTable centres_;
  AxisTable lower_faces_;
  AxisTable upper_faces_;
  std::vector<Side> sides_;
};

}  // namespace lodestone::mhd::detail
