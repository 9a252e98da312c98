#include "checks.hpp"

#include <fmt/format.h>

#include <cmath>

namespace lodestone::seismic::detail {
namespace {

/// Rounded down to four digits, so that the number shown is itself stable.
double largest_stable_step(const Settings& settings, const Speeds& speeds) {
  const double limit = settings.dt * settings.speed_limit() / speeds.fastest;
  const double digit = std::pow(10, std::floor(std::log10(limit)) - 3);
  return std::floor(limit / digit) * digit;
}

}  // namespace

Speeds survey_together(const Communicator& ranks, const std::function<Speeds()>& survey) {
  Speeds own;
  std::string problem;
  try {
    own = survey();
  } catch (const InputError& error) {
    problem = error.what();
  }
  if (problem = ranks.first_nonempty(problem); !problem.empty()) {
    throw InputError(problem);
  }
  std::array values{own.fastest, own.fastest_relaxed, -own.slowest, own.clipped ? 1.0 : 0.0};
  ranks.reduce(values, Reduction::max);
  return {values[0], values[1], -values[2], values[3] > 0};
}

void check_time_step(const Section& time_keys, const Settings& settings, const Speeds& speeds) {
  if (speeds.fastest == 0) {
    time_keys.input().section("medium").reject(
        "model",
        "the grid holds only air; z points down, so the ground must begin above the absorber at "
        "mesh.upper");
  }
  if (speeds.fastest > settings.speed_limit()) {
    time_keys.reject(
        "dt",
        fmt::format("this is unstable for waves of {:.4g} km/s; the largest stable step is {:.4g}",
                    speeds.fastest, largest_stable_step(settings, speeds)));
  }
}

std::vector<std::string> describe(const Case& run, const Speeds& speeds) {
  constexpr double fewest_points = 5;
  const Mesh& mesh = run.settings.grid.mesh;
  const double frequency = 2 / run.sources.shortest_duration;
  const double points =
      speeds.slowest / frequency / std::max({mesh.spacing(0), mesh.spacing(1), mesh.spacing(2)});
  std::vector<std::string> lines{
      run.sources.summary(), fmt::format("stations: {}", run.stations.list.size()),
      fmt::format("points per wavelength: {:.3g}, for {:.4g} km/s at {:.4g} Hz", points,
                  speeds.slowest, frequency),
      fmt::format("steps: {} of {} s; the largest stable step is {:.4g}", run.settings.steps,
                  run.settings.dt, largest_stable_step(run.settings, speeds))};
  if (points < fewest_points) {
    lines.emplace_back(
        "warning: with under 5 points per wavelength the shortest waves disperse; "
        "lengthen the sources, refine the grid, or filter the traces");
  }
  if (speeds.clipped) {
    lines.emplace_back("warning: some perturbations were cut to the limits of speed or density");
  }
  return lines;
}

}  // namespace lodestone::seismic::detail
