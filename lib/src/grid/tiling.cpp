#include <limits>
#include <map>
#include <stdexcept>

#include "lodestone/tile_sweep.hpp"

namespace lodestone::detail {
namespace {

int round_up(int count, int multiple) {
  return static_cast<int>(divide_up(count, multiple)) * multiple;
}

Tiling tiling_of(const TilingProblem& problem, Index size) {
  const int pitch = round_up(size.x + 2 * problem.rim[0], problem.width);
  Tiling tiling{size, {}, pitch, pitch + 2 * round_up(problem.reach[0], problem.width)};
  for (int axis = 0; axis < 3; ++axis) {
    tiling.count[axis] = static_cast<int>(divide_up(problem.extent.at(axis), size[axis]));
  }
  return tiling;
}

/// The rows of cells that fit into the scratch, in a tile of this width.
int most_rows(const TilingProblem& problem, int cells) {
  const Tiling tiling = tiling_of(problem, {cells, 1, 1});
  const auto [reach_x, reach_y] = problem.reach;
  int rows =
      std::min(problem.sites / tiling.pitch, problem.wide_sites / tiling.wide_pitch - 2 * reach_y);
  // On a GPU each place beyond the sites needs a thread.
  while (on_gpu && rows > 0 && 2 * (reach_x * rows + reach_y * tiling.pitch) > problem.sites) {
    --rows;
  }
  return rows - 2 * problem.rim[1];
}

/// In units of the time for one site. Starting a row costs about as much as a Pack does, and on a
/// GPU half a team's time goes to waits that do not depend on its sites.
double duration(const TilingProblem& problem, const Tiling& tiling) {
  const double plane = (tiling.pitch + problem.width) * (tiling.size.y + 2.0 * problem.rim[1]) +
                       (on_gpu ? problem.sites : 0);
  const auto rounds =
      divide_up(Range{{}, tiling.count}.size() * problem.blocks, problem.teams_at_once);
  return static_cast<double>(rounds) * plane * (tiling.size.z + 2 * problem.rim[2]);
}

Tiling search(const TilingProblem& problem) {
  constexpr int most_cuts = 64;
  const auto [nx, ny, nz] = problem.extent;
  const auto part = [](int cells, int parts) { return static_cast<int>(divide_up(cells, parts)); };
  Tiling best{};
  double least = std::numeric_limits<double>::infinity();
  for (int x = std::min(nx, problem.sites); x > 0; --x) {
    const int rows = most_rows(problem, x);
    if (rows < 1 || x != part(nx, part(nx, x))) {
      continue;
    }
    // More tiles than the scratch asks for may suit the number of teams better.
    const int fewest = part(ny, rows);
    for (int y = fewest; y <= std::min(ny, fewest + (on_gpu ? 0 : problem.teams_at_once)); ++y) {
      for (int z = 1; z <= std::min(nz, most_cuts); ++z) {
        const Tiling tiling = tiling_of(problem, {x, part(ny, y), part(nz, z)});
        if (const double time = duration(problem, tiling); time < least) {
          least = time;
          best = tiling;
        }
      }
    }
  }
  if (best.pitch == 0) {
    throw std::invalid_argument("no tile fits this sweep's rim and reach; give it more threads");
  }
  return best;
}

}  // namespace

Tiling best_tiling(const TilingProblem& problem) {
  thread_local std::map<TilingProblem, Tiling> known;
  const auto found = known.find(problem);
  return found != known.end() ? found->second : known[problem] = search(problem);
}

}  // namespace lodestone::detail
