#include "remap/axis_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "remap/patch.hpp"

namespace lodestone::detail {
namespace {

/// No index of a tiled source may overflow.
constexpr double most_source_cells = 1e9;

double integral(AxisWeight weight, double lower, double width) {
  const double centre = lower + 0.5 * width;
  if (weight == AxisWeight::sine) {
    return 2 * std::sin(centre) * std::sin(0.5 * width);
  }
  const double spread = weight == AxisWeight::radius_squared ? width * width / 12 : 0;
  return width * (weight_at(weight, centre) + spread);
}

}  // namespace

double weight_at(AxisWeight weight, double coordinate) {
  switch (weight) {
    case AxisWeight::radius:
      return coordinate;
    case AxisWeight::radius_squared:
      return coordinate * coordinate;
    case AxisWeight::sine:
      return std::sin(coordinate);
    default:
      return 1;
  }
}

std::optional<AxisFit> fit_axis(const Mesh& source, const Mesh& target, int axis) {
  if (!source.active(axis)) {
    return AxisFit{target.lower[axis], target.upper[axis], true};
  }
  const double length = source.upper[axis] - source.lower[axis];
  // Ends that were typed to five figures count as the same.
  const auto snapped = [&](double end, double origin) {
    const double lengths = std::round((end - origin) / length);
    const double slack =
        std::min(1e-4 * length * std::max(std::abs(lengths), 1.0), 0.25 * source.spacing(axis));
    const double nearest = origin + lengths * length;
    return std::abs(end - nearest) <= slack ? nearest : end;
  };
  const double lower = snapped(target.lower[axis], source.lower[axis]);
  const double upper = snapped(snapped(target.upper[axis], source.lower[axis]),
                               source.periodic(axis) ? lower : source.lower[axis]);
  const double first = (lower - source.lower[axis]) / length;
  const double count = (upper - lower) / length;
  constexpr double round_off = 1e-12;
  const bool whole = count > 0.5 && std::abs(count - std::round(count)) < round_off * count;
  const bool covered = first > -round_off && first + count < 1 + round_off;
  const bool tiled = source.periodic(axis) && (whole || count < 1) &&
                     (std::abs(first) + count) * source.cells[axis] < most_source_cells;
  return count > 0 && (covered || tiled) ? std::optional(AxisFit{lower, upper, whole})
                                         : std::nullopt;
}

AxisMap::AxisMap(const Mesh& source, const Mesh& target, int axis, const Range& cells)
    : source_(source), axis_(axis), first_(cells.begin[axis]) {
  const AxisFit fit = fit_axis(source, target, axis).value();
  if (!source.active(axis)) {
    source_.lower[axis] = fit.lower;
    source_.upper[axis] = fit.upper;
  }
  const double scale = (fit.upper - fit.lower) / (target.upper[axis] - target.lower[axis]);
  const double round_off = 64 * std::numeric_limits<double>::epsilon() *
                           std::max({std::abs(fit.lower), std::abs(fit.upper),
                                     std::abs(source_.lower[axis]), std::abs(source_.upper[axis])});
  for (int index = first_; index <= cells.end[axis]; ++index) {
    const double offset = target.lower_face(axis, index) - target.lower[axis];
    faces_.push_back(locate(fit.lower + scale * offset, round_off));
  }
}

AxisPoint AxisMap::locate(double position, double round_off) const {
  const double length = source_.upper[axis_] - source_.lower[axis_];
  const double periods =
      source_.periodic(axis_) ? std::floor((position - source_.lower[axis_]) / length) : 0;
  const double inside = position - periods * length;
  const int cell = source_.cell_at(axis_, inside);
  const int numbered = cell + static_cast<int>(periods) * source_.cells[axis_];
  const double below = inside - source_.lower_face(axis_, cell);
  const double width = source_.width(axis_, cell);
  if (below <= round_off || width - below <= round_off) {
    return {numbered + (2 * below > width ? 1 : 0), 0};
  }
  return {numbered, below / width};
}

bool AxisMap::cuts_cells() const {
  return std::ranges::any_of(faces_, [](const AxisPoint& face) { return face.share > 0; });
}

double AxisMap::width_of(int source_cell) const {
  const int count = source_.cells[axis_];
  return source_.width(axis_, source_cell - count * divide_down(source_cell, count));
}

double AxisMap::coordinate(AxisPoint point) const {
  // Nothing is weighted along a periodic axis, so its first period stands for all.
  const int count = source_.cells[axis_];
  const bool beyond = point.cell < 0 || point.cell > count;
  const int cell = point.cell - (beyond ? count * divide_down(point.cell, count) : 0);
  return source_.lower_face(axis_, cell) + point.share * width_of(cell);
}

double AxisMap::size_of(int source_cell, AxisWeight weight) const {
  return integral(weight, coordinate({source_cell, 0}), width_of(source_cell));
}

double AxisMap::size_below(AxisPoint point, AxisWeight weight) const {
  if (weight == AxisWeight::even || point.share == 0) {
    return point.share;
  }
  return integral(weight, coordinate({point.cell, 0}), point.share * width_of(point.cell)) /
         size_of(point.cell, weight);
}

std::vector<Overlap> AxisMap::overlaps(int target_cell, AxisWeight weight) const {
  const AxisPoint lower = target_face(target_cell);
  const AxisPoint upper = target_face(target_cell + 1);
  std::vector<Overlap> parts;
  double total = 0;
  for (int cell = lower.cell; cell < upper.cell + (upper.share > 0 ? 1 : 0); ++cell) {
    const double width =
        (cell == upper.cell ? upper.share : 1) - (cell == lower.cell ? lower.share : 0);
    const double from = cell == lower.cell ? size_below(lower, weight) : 0;
    const double to = cell == upper.cell ? size_below(upper, weight) : 1;
    const double size = size_of(cell, weight);
    parts.push_back({cell, (to - from) * size, width * size, to - from, 0.5 * (from + to - 1)});
    total += parts.back().weight;
  }
  for (Overlap& part : parts) {
    part.weight /= total;
    part.unweighted /= total;
  }
  return parts;
}

}  // namespace lodestone::detail
