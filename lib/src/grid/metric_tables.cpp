#include "grid/metric_tables.hpp"

#include <array>
#include <cmath>

namespace lodestone::detail {
namespace {

constexpr int table_count = static_cast<int>(MetricTable::count);

/// Rows before the block's first cell and after its last: the ghosts, and a vector's overrun.
int table_margin(const Block& block) { return block.ghosts.x + 18; }

/// All axes lie side by side in each table.
std::int64_t table_size(const Block& block) {
  return std::int64_t{block.cells.x} + block.cells.y + block.cells.z + 6 * table_margin(block);
}

/// One index of every table.
class MetricRow {
 public:
  MetricRow(const Mesh& mesh, int axis, int index) {
    const bool active = mesh.active(axis);
    const double width = mesh.width(axis, index);
    const double centre = mesh.centre(axis, active ? index : 0);
    const double face = active ? mesh.lower_face(axis, index) : centre;
    set(MetricTable::coordinate, centre, face);
    set(MetricTable::inverse_step, active ? 1 / width : 0,
        active ? 2 / (width + mesh.width(axis, index - 1)) : 0);
    set(MetricTable::factor, 1, 1);
    at(MetricTable::extent) = at(MetricTable::first_moment) = at(MetricTable::measure) = width;
    if (mesh.curved() && axis == 0) {
      set_radius(mesh.geometry, centre, face, width);
    } else if (mesh.geometry == Geometry::spherical && axis == 1) {
      set_polar_angle(active, centre, face, width);
    }
    if ((index == 0 && mesh.singular(axis, 0)) ||
        (index == mesh.cells[axis] && mesh.singular(axis, 1))) {
      at(MetricTable::factor, 1) = 0;
    }
    for (int place = 0; place < 2; ++place) {
      const double factor = at(MetricTable::factor, place);
      at(MetricTable::inverse_factor, place) = factor == 0 ? 0 : 1 / factor;
    }
  }

  double operator[](int table) const { return values_.at(table); }

 private:
  double& at(MetricTable table, int place = 0) {
    return values_.at(static_cast<int>(table) + place);
  }
  void set(MetricTable table, double centre, double face) {
    at(table, 0) = centre;
    at(table, 1) = face;
  }

  void set_radius(Geometry geometry, double centre, double face, double width) {
    set(MetricTable::factor, centre, face);
    at(MetricTable::first_moment) = centre * width;
    at(MetricTable::measure) =
        width * (geometry == Geometry::spherical ? centre * centre + width * width / 12 : centre);
  }

  void set_polar_angle(bool active, double centre, double face, double width) {
    const double band = 2 * std::sin(centre) * std::sin(0.5 * width);
    at(MetricTable::first_moment) = at(MetricTable::measure) = band;
    if (active) {
      set(MetricTable::factor, std::sin(centre), std::sin(face));
      set(MetricTable::cosine, std::cos(centre), std::cos(face));
    } else {
      at(MetricTable::extent) = band;  // as if the whole band lay on the equator
    }
  }

  std::array<double, table_count> values_{};
};

}  // namespace

MetricTables::MetricTables(const Mesh& mesh, const Block& block)
    : values_("lodestone::metric", static_cast<std::size_t>(table_count * table_size(block))) {
  const auto host = Kokkos::create_mirror_view(values_);
  const std::int64_t size = table_size(block);
  const int margin = table_margin(block);
  Triple<const double*> origins;
  std::int64_t next = 0;
  for (int axis = 0; axis < 3; ++axis) {
    origins[axis] = values_.data() + next + margin;
    for (int index = -margin; index < block.cells[axis] + margin; ++index, ++next) {
      const MetricRow row(mesh, axis, block.offset[axis] + index);
      for (int table = 0; table < table_count; ++table) {
        host(table * size + next) = row[table];
      }
    }
  }
  Kokkos::deep_copy(values_, host);
  metric_ = Metric(mesh.geometry, origins, size);
}

double MetricTables::bytes(const Block& block) {
  return sizeof(double) * static_cast<double>(table_count * table_size(block));
}

}  // namespace lodestone::detail
