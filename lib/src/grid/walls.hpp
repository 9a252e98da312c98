#pragma once

#include <vector>

#include "lodestone/domain.hpp"

namespace lodestone::detail {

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
