#pragma once

#include <functional>

#include "lodestone/axis_tables.hpp"
#include "lodestone/domain.hpp"

namespace lodestone::mhd::detail {

/// One number for each stored index on each axis. Periodic images agree to the last bit.
class AxisTable {
 public:
  /// `value(mesh, axis, index)` is given the mesh of a block's level and its indices, and for a
  /// periodic axis only those inside it.
  AxisTable(const Domain& domain, const std::function<double(const Mesh&, int, int)>& value);

  KOKKOS_FUNCTION Vec3 operator()(Index at) const {
    return {values_(0, 0, at), values_(0, 1, at), values_(0, 2, at)};
  }

 private:
  AxisTables values_;
};

/// The coordinates of the centres.
AxisTable centre_table(const Domain& domain);
/// Those of the lower (0) or upper (1) faces, which on a collapsed axis are the centres.
AxisTable face_table(const Domain& domain, int side);

}  // namespace lodestone::mhd::detail
