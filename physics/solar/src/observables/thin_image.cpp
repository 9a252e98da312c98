#include "observables/thin_image.hpp"

namespace lodestone::solar::detail {

struct SumLine {
  Work work;
  Fields u;
  ThinEmission emission;
  int axis;
  Fields sums;

  KOKKOS_FUNCTION void operator()(Index pixel) const {
    for (int field = 0; field < sums.count(); ++field) {
      sums(field, pixel) = 0;
    }
    for (Index at = pixel; at[axis] >= 0; --at[axis]) {
      if (work.thermal(thermal::pressure, at) < work.coronal_pressure) {  // not the star's interior
        emission.visit(work, u, at, 1, [&](int piece, double part) {
          sums(sums.count() > 1 ? piece : 0, pixel) += work.block.spacing[axis] * part;
        });
      }
    }
  }
};

namespace {

Communicator ranks_in_line(const Domain& domain, int axis) {
  const Block& block = domain.block();
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  return domain.communicator().split(block.offset[a] * block.mesh_cells[b] + block.offset[b]);
}

}  // namespace

ThinImage::ThinImage(const ThinView& view, const Domain& domain)
    : axis_(view.map.axis),
      emission_(view.curve),
      line_(ranks_in_line(domain, axis_)),
      sums_("lodestone::solar::thin_image", static_cast<int>(view.map.fields.size()),
            domain.block().interior().with(axis_, domain.block().cells[axis_] - 1,
                                           domain.block().cells[axis_])),
      shared_("lodestone::solar::shared_image", line_.size() > 1 ? sums_.count() : 0,
              sums_.range()) {}

void ThinImage::update(const Work& work, const Fields& u) const {
  for_each("lodestone::solar::sum_lines", sums_.range(), SumLine{work, u, emission_, axis_, sums_});
  if (line_.size() > 1) {
    copy_fields(sums_, shared_.fields(), sums_.count(), sums_.range());
    shared_.sum_over(line_);
    copy_fields(shared_.fields(), sums_, sums_.count(), sums_.range());
  }
}

}  // namespace lodestone::solar::detail
