#include "remap/wall_field.hpp"

#include <cmath>
#include <numeric>

#include "lodestone/read_dataset.hpp"

namespace lodestone::detail {
namespace {

/// A field that vanishes on the wall is a third as strong in the first layer as in the second, and
/// one that crosses it is about as strong.
constexpr double least_crossing_ratio = 0.6;
/// A net flux below this share of the field's variation is put down to how the file was stored.
constexpr double least_net_flux = 1e-3;

bool crosses_wall(const std::vector<double>& first, const std::vector<double>& second) {
  const auto count = static_cast<double>(first.size());
  const auto mean = [&](const std::vector<double>& layer) {
    return std::abs(std::accumulate(layer.begin(), layer.end(), 0.0)) / count;
  };
  const auto mean_product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / count;
  };
  // A weak, even field may cross the wall beneath strong waves that do not.
  const bool has_net_flux = mean(first) > least_crossing_ratio * mean(second) &&
                            mean(first) > least_net_flux * std::sqrt(mean_product(first, first));
  return has_net_flux ||
         mean_product(first, second) > least_crossing_ratio * mean_product(second, second);
}

}  // namespace

ClosedEnds find_closed_walls(const std::filesystem::path& path, const std::string& dataset,
                             const Mesh& mesh, int axis, int thickness) {
  ClosedEnds closed{};
  for (int side = 0; side < 2 && mesh.cells[axis] > thickness; ++side) {
    const auto layer = [&](int depth) {
      const int index = side == 0 ? depth : mesh.cells[axis] - 1 - depth;
      return read_box(path, dataset, mesh.cells,
                      Range{{}, mesh.cells}.with(axis, index, index + 1));
    };
    closed.at(side) = mesh.boundary.at(axis).at(side) == "reflecting" &&
                      !crosses_wall(layer(0), layer(thickness));
  }
  return closed;
}

}  // namespace lodestone::detail
