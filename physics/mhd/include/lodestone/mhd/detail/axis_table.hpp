#pragma once

#include <functional>

#include "lodestone/domain.hpp"

namespace lodestone::mhd::detail {

/// One number for each stored index on each axis. Periodic images agree to the last bit.
class AxisTable {
 public:
  /// `value(axis, index)` is given mesh indices, and for a periodic axis only those inside it.
  AxisTable(const Domain& domain, const std::function<double(int, int)>& value);

  KOKKOS_FUNCTION Vec3 operator()(Index at) const {
    return {values_(start_.x + at.x), values_(start_.y + at.y), values_(start_.z + at.z)};
  }

 private:
  Kokkos::View<double*> values_;
  Index start_;
};

/// The coordinates of the centres.
AxisTable centre_table(const Domain& domain);
/// Those of the lower (0) or upper (1) faces, which on a collapsed axis are the centres.
AxisTable face_table(const Domain& domain, int side);

}  // namespace lodestone::mhd::detail
