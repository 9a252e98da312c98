#include "lodestone/mhd/detail/axis_table.hpp"

namespace lodestone::mhd::detail {

AxisTable::AxisTable(const Domain& domain,
                     const std::function<double(const Mesh&, int, int)>& value)
    : values_(domain, domain.block().allocated(), 1,
              [&](const Mesh& mesh, int axis, int index, std::span<double> row) {
                const int cells = mesh.cells[axis];
                row[0] = value(mesh, axis,
                               mesh.periodic(axis) ? (index % cells + cells) % cells : index);
              }) {}

AxisTable centre_table(const Domain& domain) { return {domain, &Mesh::centre}; }

AxisTable face_table(const Domain& domain, int side) {
  return {domain, [&](const Mesh& mesh, int axis, int index) {
            return mesh.active(axis) ? mesh.lower_face(axis, index + side) : mesh.centre(axis, 0);
          }};
}

}  // namespace lodestone::mhd::detail
