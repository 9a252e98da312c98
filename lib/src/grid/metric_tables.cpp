#include "grid/metric_tables.hpp"

#include <array>
#include <cmath>

#include "lodestone/domain.hpp"

namespace lodestone::detail {
namespace {

constexpr int table_count = static_cast<int>(MetricTable::count);

/// The block's cells, their ghosts, and a vector's overrun.
Range tabulated_indices(const Block& block) {
  const int margin = block.ghosts.x + 18;
  return block.interior().grown({margin, margin, margin});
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

  const auto& values() const { return values_; }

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

MetricTables::MetricTables(const Domain& domain)
    : tables_(domain, tabulated_indices(domain.block()), table_count,
              [](const Mesh& mesh, int axis, int index, std::span<double> values) {
                std::ranges::copy(MetricRow(mesh, axis, index).values(), values.begin());
              }),
      placements_(upload("lodestone::metric::placements", domain.placements())),
      metric_(domain.mesh().geometry, {tables_.origin(0), tables_.origin(1), tables_.origin(2)},
              tables_.table_size(), placements_.data()) {}

double MetricTables::bytes(const Block& block) {
  const Index rows = tabulated_indices(block).extent();
  return sizeof(double) * table_count * (static_cast<double>(rows.x) + rows.y + rows.z) *
         block.count;
}

}  // namespace lodestone::detail
