#include <cmath>

#include "remap/remap.hpp"

namespace lodestone::detail {
namespace {

double monotonised_slope(const Patch& source, int field, Index at, int axis,
                         const WeightedAxis& sizes) {
  const double below = source(field, at) - source(field, at - along(axis));
  const double above = source(field, at + along(axis)) - source(field, at);
  if (!((below > 0 && above > 0) || (below < 0 && above < 0))) {
    return 0;
  }
  const double own = sizes.size(at[axis]);
  const double distance = own + 0.5 * (sizes.size(at[axis] - 1) + sizes.size(at[axis] + 1));
  const double central = std::abs(below + above) * own / distance;
  return std::copysign(std::min({central, 2 * std::abs(below), 2 * std::abs(above)}), below);
}

/// How far the value at `at` may both rise and fall within the range of `neighbours`.
double room_among(const Patch& source, int field, Index at, const Range& neighbours) {
  const double own = source(field, at);
  double lowest = own;
  double highest = own;
  visit_on_host(neighbours, [&](Index other) {
    lowest = std::min(lowest, source(field, other));
    highest = std::max(highest, source(field, other));
  });
  return std::min(highest - own, own - lowest);
}

}  // namespace

Slopes find_slopes(const Remap& remap, const WeightedAxes& axes, const Patch& source, int field,
                   Place place, const Slopes* mass) {
  Slopes slopes(remap.source_cells(0), 1);
  if (!remap.cuts_cells()) {
    return slopes;
  }
  const Range known = places_of(source.cells(), place);
  const Index reach = Index{1, 1, 1} - stagger(place);
  visit_on_host(places_of(slopes.cells(), place), [&](Index at) {
    const Range neighbours = Range{at, at + Index{1, 1, 1}}.grown(reach).intersection(known);
    Vec3 slope;
    double excursion = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (neighbours.extent()[axis] == 3) {
        slope[axis] = monotonised_slope(source, field, at, axis, axes.at(axis));
        // A profile that is weighted by mass has its mean at the centre of mass.
        const double shift = mass != nullptr ? (*mass)(0, at)[axis] / (12 * source(0, at)) : 0;
        excursion += std::abs(slope[axis]) * (0.5 + std::abs(shift));
      }
    }
    const double room = excursion > 0 ? room_among(source, field, at, neighbours) : 0;
    slopes(0, at) = excursion > room ? room / excursion * slope : slope;
  });
  return slopes;
}

}  // namespace lodestone::detail
