#include "observables/continuum_images.hpp"

#include "heating.hpp"

namespace lodestone::solar::detail {

/// Sets the extinction and the source of one view, as fields 0 and 1 of a level of the whole mesh.
/// They are 0 outside the block's own corners.
struct SampleCorners {
  Work work;
  radiation::Opacity opacity;
  Fields u;
  int z;  ///< the block's index of the level
  Range own;
  Fields out;

  KOKKOS_FUNCTION void operator()(Index in_mesh) const {
    const Index at{in_mesh.x - work.block.offset.x, in_mesh.y - work.block.offset.y, z};
    out(0, in_mesh) = out(1, in_mesh) = 0;
    if (!own.contains(at)) {
      return;
    }
    const double temperature = at_corner<double>(work.thermal, thermal::temperature, at);
    const double pressure = at_corner<double>(work.thermal, thermal::pressure, at);
    if (!is_coronal(work, temperature, pressure)) {
      const TablePlace<double> place = opacity.locate(temperature, pressure);
      out(0, in_mesh) = at_corner<double>(u, state::density, at) * opacity.opacity(0, place);
      out(1, in_mesh) = opacity.source(0, place);
    }
  }
};

/// Carries each ray of one image from the level before to `level`. Extinction and source are linear
/// between the corners, as they are for the radiation that has set the gas's temperature.
struct CrossLayer {
  Block block;
  Fields levels;
  Vec3 drift;     ///< of a ray along x and y, in cells for each level that it rises
  double length;  ///< of a ray between two levels
  int pieces;
  int level;
  Fields image;

  struct Medium {
    double extinction;
    double source;
  };

  /// On the ray that ends at `pixel`, a `share` of the way up from the level before.
  KOKKOS_FUNCTION Medium medium_at(Index pixel, double share) const {
    const Index n = block.mesh_cells;
    const double below_top = n.z - level + 1 - share;
    const double x = pixel.x + block.offset.x - drift.x * below_top;
    const double y = pixel.y + block.offset.y - drift.y * below_top;
    const Vec3 upper{x - std::floor(x), y - std::floor(y), share};
    Medium sum{0, 0};
    for (int corner = 0; corner < 8; ++corner) {
      const Index side{corner % 2, corner / 2 % 2, corner / 4};
      const Index at{wrapped(static_cast<int>(std::floor(x)) + side.x, n.x),
                     wrapped(static_cast<int>(std::floor(y)) + side.y, n.y),
                     (level + 1 + side.z) % 2};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        weight *= side[axis] == 1 ? upper[axis] : 1 - upper[axis];
      }
      sum = {sum.extinction + weight * levels(0, at), sum.source + weight * levels(1, at)};
    }
    return sum;
  }

  KOKKOS_FUNCTION void operator()(Index pixel) const {
    Medium below = medium_at(pixel, 0);
    double intensity = level == 1 ? below.source : image(0, pixel);
    for (int piece = 1; piece <= pieces; ++piece) {
      const Medium above = medium_at(pixel, static_cast<double>(piece) / pieces);
      const double thickness = 0.5 * length / pieces * (below.extinction + above.extinction);
      intensity = radiation::intensity_after(intensity, thickness, below.source, above.source);
      below = above;
    }
    image(0, pixel) = intensity;
  }
};

namespace {

Range whole_level(const Block& block) { return Range{{}, block.mesh_cells}.with(2, 0, 1); }

}  // namespace

ContinuumImages::ContinuumImages(const std::vector<ContinuumView>& views, const Domain& domain)
    : views_(&views),
      ranks_(domain.communicator()),
      shared_("lodestone::solar::shared_level",
              ranks_.size() > 1 ? 2 * static_cast<int>(views.size()) : 0,
              whole_level(domain.block())),
      levels_("lodestone::solar::levels", 2 * static_cast<int>(views.size()),
              whole_level(domain.block()).with(2, 0, 2)),
      images_("lodestone::solar::continuum", static_cast<int>(views.size()),
              columns_of(domain.block())) {}

void ContinuumImages::share_level(const Work& work, const Fields& u, int level) const {
  const Block& block = work.block;
  const bool has_top = block.offset.z + block.cells.z == block.mesh_cells.z;
  const Range own = block.interior().with(2, 0, block.cells.z + (has_top ? 1 : 0));
  const Range turn = whole_level(block).shifted(along(2, level % 2));
  const bool alone = ranks_.size() == 1;
  const Fields out = alone ? levels_ : shared_.fields().reshaped(turn);
  for (int field = 0; const ContinuumView& view : *views_) {
    for_each("lodestone::solar::sample_corners", turn,
             SampleCorners{work, view.opacity->device(), u, level - block.offset.z, own,
                           some_of(out, field, 2)});
    field += 2;
  }
  if (!alone) {
    shared_.sum_over(ranks_);
    copy_fields(out, levels_, levels_.count(), turn);
  }
}

void ContinuumImages::update(const Work& work, const Fields& u) {
  const Block& block = work.block;
  share_level(work, u, 0);
  for (int level = 1; level <= block.mesh_cells.z; ++level) {
    share_level(work, u, level);
    for (int n = 0; const ContinuumView& view : *views_) {
      const double length = block.spacing.z / view.direction.z;
      const Vec3 per_length = block.inverse_spacing();
      const Vec3 drift{length * view.direction.x * per_length.x,
                       length * view.direction.y * per_length.y, 0};
      const int pieces = std::max(1, static_cast<int>(std::ceil(std::hypot(drift.x, drift.y))));
      for_each("lodestone::solar::cross_layer", images_.range(),
               CrossLayer{block, some_of(levels_, 2 * n, 2), drift, length, pieces, level,
                          some_of(images_, n, 1)});
      ++n;
    }
  }
}

}  // namespace lodestone::solar::detail
