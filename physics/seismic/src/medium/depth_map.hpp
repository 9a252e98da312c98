#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <vector>

#include "lodestone/seismic/grid.hpp"
#include "netcdf.hpp"

namespace lodestone::seismic::detail {

/// A netCDF map of depths in metres over evenly spaced longitudes and latitudes.
class DepthMap {
 public:
  explicit DepthMap(const std::filesystem::path& path) : name_(path.string()) {
    const std::vector<NetcdfVariable> variables = list_netcdf(path);
    const auto map = std::ranges::find(variables, 2U, [](const auto& v) { return v.shape.size(); });
    if (map == variables.end() || std::ranges::min(map->shape) < 2) {
      throw InputError(name_ + " has no variable over (latitude, longitude), of 2 x 2 or more");
    }
    for (std::size_t n = 0; n < 2; ++n) {
      const std::vector<std::size_t> shape{map->shape[1 - n]};
      auto list = std::ranges::find(variables, map->dimensions[1 - n], &NetcdfVariable::name);
      list = list == variables.end() && variables.size() > 2 ? variables.begin() + (n == 0 ? 0 : 1)
                                                             : list;
      if (list == variables.end() || list->shape != shape) {
        throw InputError(name_ + " lacks the coordinates of " + map->dimensions[1 - n]);
      }
      const std::vector<double> points = read_netcdf(path, list->name, {0}, shape);
      axes_.at(n) = {points.front(), points.back(), static_cast<int>(points.size())};
      if (!std::isnormal(points.back() - points.front())) {
        throw InputError(name_ + ": the coordinates of " + list->name + " span no distance");
      }
    }
    if (map->dimensions[0].starts_with("lon")) {
      throw InputError(name_ + " is ordered (longitude, latitude); transpose it");
    }
    const std::vector<double> metres = read_netcdf(path, map->name, {0, 0}, map->shape);
    metres_.assign(metres.begin(), metres.end());
  }

  /// In km, by bicubic interpolation. The edge of the map continues outward.
  double depth(LonLat place) const {
    const double middle = (axes_[0].first + axes_[0].last) / 2;
    const Stencil x = axes_[0].stencil(middle + std::remainder(place.longitude - middle, 360));
    const Stencil y = axes_[1].stencil(place.latitude);
    double sum = 0;
    for (const auto& [row, row_weight] : y) {
      for (const auto& [column, weight] : x) {
        sum +=
            row_weight * weight * metres_[static_cast<std::size_t>(row) * axes_[0].points + column];
      }
    }
    if (!(std::abs(sum) < 6e6)) {
      throw InputError(name_ + " has no depth at longitude " + std::to_string(place.longitude) +
                       ", latitude " + std::to_string(place.latitude) + "; fill its gaps");
    }
    return sum / 1000;
  }

 private:
  using Stencil = std::array<std::pair<int, double>, 4>;

  struct Axis {
    double first;
    double last;
    int points;

    /// A cubic between two points, with slopes from their neighbours: one-sided at the ends.
    Stencil stencil(double coordinate) const {
      const double place =
          std::clamp((coordinate - first) / (last - first), 0.0, 1.0) * (points - 1);
      const int left = std::min(static_cast<int>(place), points - 2);
      const int before = std::max(left - 1, 0);
      const int after = std::min(left + 2, points - 1);
      const double t = place - left;
      const double blend = t * t * (3 - 2 * t);
      const double left_slope = t * (1 - t) * (1 - t) / (left + 1 - before);
      const double right_slope = t * t * (t - 1) / (after - left);
      return {{{before, -left_slope},
               {left, 1 - blend - right_slope},
               {left + 1, blend + left_slope},
               {after, right_slope}}};
    }
  };

  std::string name_;
  std::array<Axis, 2> axes_{};
  std::vector<float> metres_;
};

}  // namespace lodestone::seismic::detail
