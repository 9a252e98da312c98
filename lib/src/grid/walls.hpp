#pragma once

#include <vector>

#include "lodestone/domain.hpp"

namespace lodestone::detail {

/// The wall at one end of an axis, with those of `cells` that lie beyond its `face`.
Wall wall_at(const Mesh& mesh, int axis, int side, int face, const Range& cells);

/// Of a block whose first cell is `offset`, in a mesh that has been refined to `level`.
Placement place_in(const Mesh& mesh, Index offset, int level);

std::vector<Wall> find_walls(const Mesh& mesh, const Block& block);

struct WallTraits {
  Index stagger;
  int vector_axis = -1;
};

/// The outflow and reflecting boundaries, for fields at any place.
class WallFiller {
 public:
  WallFiller(const Block& block, const std::vector<FieldInfo>& saved);

  template <class Real>
  void fill(const Wall& wall, const BasicFields<Real>& fields) const;

 private:
  Range stored_;
  Kokkos::View<WallTraits*> traits_;
};

}  // namespace lodestone::detail
