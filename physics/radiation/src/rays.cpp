#include "rays.hpp"

#include <cmath>

namespace lodestone::radiation {

std::array<Vec3, upward_rays> ray_directions() {
  std::array<Vec3, upward_rays> rays;
  for (int ray = 0; ray < upward_rays; ++ray) {
    Vec3 direction = detail::shallow_cosine * Vec3{1, 1, 1};
    direction[ray / 4] = detail::steep_cosine;
    direction.x *= ray % 2 == 0 ? 1 : -1;
    direction.y *= ray % 4 < 2 ? 1 : -1;
    rays[ray] = direction;
  }
  return rays;
}

namespace detail {
namespace {

constexpr double negligible = 1e-9;

/// In cells, back to the level before.
Vec3 displacement(const Block& block, Vec3 direction) {
  const double length = block.spacing.z / std::abs(direction.z);
  const Vec3 per_length = block.inverse_spacing();
  return {-length * direction.x * per_length.x, -length * direction.y * per_length.y,
          direction.z > 0 ? -1.0 : 1.0};
}

Crossing crossing_at(Vec3 point, double length) {
  Crossing crossing{{}, {}, {}, 0, 0, length};
  for (int axis = 0; axis < 3; ++axis) {
    crossing.corner[axis] = static_cast<int>(std::floor(point[axis] + negligible));
    if (const double share = point[axis] - crossing.corner[axis]; share > negligible) {
      const bool first = crossing.share_a == 0;
      (first ? crossing.side_a : crossing.side_b) = along(axis);
      (first ? crossing.share_a : crossing.share_b) = share;
    }
  }
  return crossing;
}

}  // namespace

std::vector<Crossing> trace_back(const Block& block, Vec3 direction) {
  const Vec3 back = displacement(block, direction);
  std::vector<double> stops{0, 1};  // as shares of the way back
  for (int axis = 0; axis < 2; ++axis) {
    for (int face = 1; face < std::abs(back[axis]); ++face) {
      stops.push_back(face / std::abs(back[axis]));
    }
  }
  std::sort(stops.rbegin(), stops.rend());
  stops.erase(std::unique(stops.begin(), stops.end(),
                          [](double a, double b) { return std::abs(a - b) < negligible; }),
              stops.end());
  const double length = block.spacing.z / std::abs(direction.z);
  std::vector<Crossing> path;
  for (std::size_t n = 0; n + 1 < stops.size(); ++n) {
    path.push_back(crossing_at(stops[n] * back, length * (stops[n] - stops[n + 1])));
  }
  return path;
}

int sideways_reach(const Block& block) {
  double reach = 1;
  for (const Vec3 direction : ray_directions()) {
    const Vec3 back = displacement(block, direction);
    reach = std::max({reach, std::abs(back.x), std::abs(back.y)});
  }
  return static_cast<int>(std::ceil(reach));
}

}  // namespace detail
}  // namespace lodestone::radiation
