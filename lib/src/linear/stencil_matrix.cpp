#include "lodestone/linear/stencil_matrix.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <utility>

#include "lodestone/loops.hpp"

namespace lodestone::linear {
namespace {

using Matrix = KokkosSparse::CrsMatrix<double, int, Vector::device_type, void, std::size_t>;

/// The columns are positions in `ghosted`, so that a product needs no other gathering.
Matrix make_matrix(const Fields& ghosted, const Range& cells) {
  const int unknowns = ghosted.count();
  const std::int64_t columns = unknowns * ghosted.range().size();
  if (!std::in_range<int>(columns)) {
    throw InputError("mesh.cells: a block's matrix would pass 2^31 columns; use more ranks");
  }
  const std::int64_t rows = unknowns * cells.size();
  const int width = StencilEntries::cells_in_stencil * unknowns;
  const auto entries = static_cast<std::size_t>(rows * width);
  const Matrix::row_map_type::non_const_type starts("lodestone::linear::rows", rows + 1);
  const Matrix::index_type indices("lodestone::linear::columns", entries);
  Kokkos::parallel_for(
      "lodestone::linear::stencil", flat_policy(rows), KOKKOS_LAMBDA(std::int64_t row) {
        starts(row + 1) = (row + 1) * width;
        const Index at = unflatten(row % cells.size(), cells.extent());
        for (int entry = 0; entry < width; ++entry) {
          const int cell = entry / unknowns;
          const Index step = cell == 0 ? Index{} : along((cell - 1) / 2, cell % 2 == 0 ? 1 : -1);
          indices(row * width + entry) = static_cast<int>(
              entry % unknowns * ghosted.range().size() + ghosted.offset(at + step));
        }
      });
  return Matrix("lodestone::linear::matrix", static_cast<int>(rows), static_cast<int>(columns),
                entries, Matrix::values_type("lodestone::linear::entries", entries), starts,
                indices);
}

void copy_cells(const Fields& from, const Fields& to) {
  for_each(
      "lodestone::linear::spread", from.range(), KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < from.count(); ++field) {
          to(field, at) = from(field, at);
        }
      });
}

}  // namespace

struct StencilMatrix::Parts {
  std::unique_ptr<Domain> domain;
  Fields ghosted;
  Matrix matrix;
};

StencilMatrix::StencilMatrix(const Domain& domain, int unknowns_per_cell)
    : parts_(std::make_unique<Parts>()) {
  parts_->domain = domain.twin({1, 1, 1}, {});
  parts_->ghosted = parts_->domain->make_fields("lodestone::linear::ghosted", unknowns_per_cell);
  parts_->matrix = make_matrix(parts_->ghosted, domain.block().interior());
}

StencilMatrix::~StencilMatrix() = default;

double StencilMatrix::bytes(const Block& block, int unknowns_per_cell) {
  const double per_row = StencilEntries::cells_in_stencil * unknowns_per_cell * 12.0 + 16;
  return per_row * unknowns_per_cell * static_cast<double>(block.interior().size());
}

StencilEntries StencilMatrix::entries() const {
  return {parts_->matrix.values.data(), parts_->domain->block().cells, parts_->ghosted.count()};
}

Operator StencilMatrix::product() const {
  return [parts = parts_.get()](const Vector& in, const Vector& out) {
    copy_cells(as_fields(in, parts->domain->block()), parts->ghosted);
    parts->domain->exchange_ghosts(parts->ghosted);
    const Vector columns(parts->ghosted.data(0), parts->matrix.numCols());
    KokkosSparse::spmv("N", 1.0, parts->matrix, columns, 0.0, out);
  };
}

}  // namespace lodestone::linear
