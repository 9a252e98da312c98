#include "lodestone/mhd/detail/axis_table.hpp"

namespace lodestone::mhd::detail {

AxisTable::AxisTable(const Domain& domain, const std::function<double(int, int)>& value) {
  const Mesh& mesh = domain.mesh();
  const Range stored = domain.block().allocated();
  const Index extent = stored.extent();
  values_ = Kokkos::View<double*>("lodestone::mhd::axis_table", extent.x + extent.y + extent.z);
  start_ = Index{0, extent.x, extent.x + extent.y} - stored.begin;
  const auto host = Kokkos::create_mirror_view(values_);
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = mesh.cells[axis];
    for (int local = stored.begin[axis]; local < stored.end[axis]; ++local) {
      const int index = local + domain.block().offset[axis];
      host(start_[axis] + local) =
          value(axis, mesh.periodic(axis) ? (index % cells + cells) % cells : index);
    }
  }
  Kokkos::deep_copy(values_, host);
}

AxisTable centre_table(const Domain& domain) {
  return {domain, [&](int axis, int index) { return domain.mesh().centre(axis, index); }};
}

AxisTable face_table(const Domain& domain, int side) {
  const Mesh& mesh = domain.mesh();
  return {domain, [&](int axis, int index) {
            return mesh.active(axis) ? mesh.lower_face(axis, index + side) : mesh.centre(axis, 0);
          }};
}

}  // namespace lodestone::mhd::detail
