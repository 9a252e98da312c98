#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "grid/grids.hpp"

namespace lodestone::aero::detail {
namespace {

constexpr double degree = std::numbers::pi / 180;

/// Where an increasing function crosses zero.
template <class Function>
double root_between(double low, double high, const Function& function) {
  for (int halving = 0; halving < 80; ++halving) {
    const double middle = 0.5 * (low + high);
    (function(middle) < 0 ? low : high) = middle;
  }
  return low;
}

Index read_cells(const Section& keys, const char* fallback) {
  keys.input().add_defaults(fmt::format("mesh.cells = {}", fallback));
  return keys.input().section("mesh").require<Index>("cells", between(1, 1e5));
}

/// Shares of a line's length. The cells grow geometrically from the wall over the first half of the
/// line's points, and level off over the second, where the shock lies.
std::vector<double> wall_clustering(const Section& keys, int cells, double height,
                                    double usual_spacing) {
  const bool viscous =
      keys.input().section("aero").one_of("flow", {"inviscid", "laminar", "spalart_allmaras"},
                                          "laminar") != "inviscid";
  const double spacing = keys.get("wall_spacing", viscous ? usual_spacing : height, positive);
  const auto share = [&](double steepness, int point) {
    const auto ramp = [&](double x) { return std::log1p(std::exp(steepness * (x - 0.5))); };
    return (ramp(static_cast<double>(point) / cells) - ramp(0)) / (ramp(1) - ramp(0));
  };
  const double steepness =
      root_between(1e-3, 60, [&](double trial) { return spacing / height - share(trial, 1); });
  std::vector<double> shares;
  for (int point = 0; point <= cells; ++point) {
    shares.push_back(spacing * cells < height ? share(steepness, point)
                                              : static_cast<double>(point) / cells);
  }
  return shares;
}

/// Straight lines from the wall to the outer boundary in the x-z plane, turned about the x axis
/// or drawn out along y.
class RuledGrid final : public Grid {
 public:
  Vec3 corner(Index at) const override {
    const Vec3 flat = feet[at.x] + shares[at.z] * spans[at.x];
    const Vec3 turn = turns[at.y];
    return {flat.x, turn.x + turn.y * flat.z, turn.z * flat.z};
  }

  std::vector<Vec3> feet;
  std::vector<Vec3> spans;
  std::vector<double> shares;
  std::vector<Vec3> turns;  ///< the shift along y, and the sine and cosine of the angle
};

/// A whole turn if y is periodic, and otherwise the half between the planes of symmetry.
std::vector<Vec3> revolution(const Section& keys, int cells) {
  using Ends = std::vector<std::vector<std::string>>;
  const Section mesh = keys.input().section("mesh");
  const Ends ends = mesh.require<Ends>("boundary");
  const bool whole = ends.size() != 3 || ends[1].empty() || ends[1][0].empty() ||
                     std::tolower(ends[1][0][0]) == 'p';
  if (cells > 1 && cells < 4) {
    mesh.reject("cells", "give 1 cell around the body, or at least 4");
  }
  std::vector<Vec3> turns;
  for (int point = 0; point <= cells; ++point) {
    const double angle = (whole ? 2.0 * (point % cells) : point) * std::numbers::pi / cells;
    turns.push_back({0, std::sin(angle), std::cos(angle)});
  }
  return turns;
}

/// Distances along the wall: even over the nose, and growing steadily behind it.
std::vector<double> stations(int cells, double nose, double total) {
  const double on_nose = std::max(0.5, nose / total);
  const auto arc = [&](double growth, double share) {
    return nose / on_nose *
           (share <= on_nose ? share : on_nose + std::expm1(growth * (share - on_nose)) / growth);
  };
  const double growth = root_between(1e-9, 60, [&](double trial) { return arc(trial, 1) - total; });
  std::vector<double> arcs;
  for (int point = 0; point <= cells; ++point) {
    arcs.push_back(arc(growth, static_cast<double>(point) / cells));
  }
  return arcs;
}

/// How far along `normal` Billig's (1967) hyperbola lies from `foot`, for a nose of unit radius.
double distance_to_shock(Vec3 foot, Vec3 normal, double mach, double half_angle) {
  const double standoff = 0.143 * std::exp(3.24 / (mach * mach));
  const double vertex = 1.143 * std::exp(0.54 / std::pow(mach - 1, 1.2));
  const double sine_squared =
      std::min(1.2 * std::pow(std::sin(half_angle), 2) + 1 / (mach * mach), 0.95);
  const double slope_squared = sine_squared / (1 - sine_squared);
  return root_between(0, 1e3 * (1 + foot.x), [&](double distance) {
    const Vec3 place = foot + distance * normal;
    const double swept = std::sqrt(1 + slope_squared * std::pow(place.z / vertex, 2)) - 1;
    return vertex / slope_squared * swept - standoff - place.x;
  });
}

class Box final : public Grid {
 public:
  explicit Box(const Section& keys)
      : cells_(read_cells(keys, "[16, 1, 16]")),
        size_(keys.get("size", Vec3{1, 1, 1}, positive)),
        waviness_(keys.get("waviness", 0.0, between(0, 1))) {
    keys.input().add_defaults("mesh.boundary = 'slip'");
  }

  Vec3 corner(Index at) const override {
    const auto share = [&](int axis) { return static_cast<double>(at[axis]) / cells_[axis]; };
    const auto wave = [&](int axis) { return std::sin(2 * std::numbers::pi * share(axis)); };
    const double shift = waviness_ * wave(0) * wave(2) * (cells_.y > 1 ? wave(1) : 1);
    return {size_.x * (share(0) + shift), size_.y * (share(1) + shift),
            size_.z * (share(2) + shift)};
  }

 private:
  Index cells_;
  Vec3 size_;
  double waviness_;
};

}  // namespace

void add_body_defaults(const Section& keys, const std::string& upstream,
                       const std::string& around) {
  Input input = keys.input();
  if (!input.section("mesh").has("boundary")) {
    const std::string wall =
        input.section("wall").one_of("kind", {"slip", "isothermal", "adiabatic"});
    input.add_defaults(fmt::format("mesh.boundary = [['{}', 'outflow'], ['{}'], ['{}', 'stream']]",
                                   upstream, around, wall));
  }
}

std::unique_ptr<Grid> make_sphere_cone(const Section& keys) {
  const Index cells = read_cells(keys, "[64, 1, 96]");
  add_body_defaults(keys, "axis", "periodic");
  const double radius = keys.get("nose_radius", 0.05, positive);
  const double angle = keys.get("half_angle", 10.0, between(0, 50)) * degree;
  const double length =
      keys.get("length", 10 * radius, between(0.5 * radius, 1e3 * radius)) / radius;
  const double mach = keys.require<double>("mach", at_least(1.5));
  const double margin = keys.require<double>("margin", between(0.1, 10));
  const double nose = std::min(90 * degree - angle, std::acos(std::max(1 - length, 0.0)));
  const double cone = std::max(length - (1 - std::cos(nose)), 0.0) / std::cos(angle);
  auto grid = std::make_unique<RuledGrid>();
  for (const double arc : stations(cells.x, nose, nose + cone)) {
    const double turned = std::min(arc, nose);
    const Vec3 normal{-std::cos(turned), 0, std::sin(turned)};
    const Vec3 foot = Vec3{1, 0, 0} + normal + (arc - turned) * Vec3{normal.z, 0, -normal.x};
    grid->feet.push_back(radius * foot);
    grid->spans.push_back(radius * margin * distance_to_shock(foot, normal, mach, angle) * normal);
  }
  grid->shares = wall_clustering(keys, cells.z, -grid->spans[0].x, 2.56e-3 * radius / cells.z);
  grid->turns = revolution(keys, cells.y);
  return grid;
}

std::unique_ptr<Grid> make_plate(const Section& keys) {
  const Index cells = read_cells(keys, "[48, 1, 64]");
  add_body_defaults(keys, "stream", "periodic");
  const double length = keys.get("length", 1.0, positive);
  const double height = keys.get("height", 0.25 * length, positive);
  const double slope = std::tan(keys.get("half_angle", 0.0, between(0, 50)) * degree);
  auto grid = std::make_unique<RuledGrid>();
  for (int point = 0; point <= cells.x; ++point) {
    const double share = std::pow(static_cast<double>(point) / cells.x, 2);
    grid->feet.push_back(share * length * Vec3{1, 0, slope});
    grid->spans.push_back({0, 0, height * (0.05 + 0.95 * share)});
  }
  grid->shares = wall_clustering(keys, cells.z, height, 5e-4 * length / cells.z);
  for (int point = 0; point <= cells.y; ++point) {
    grid->turns.push_back({height * point / cells.y, 0, 1});
  }
  return grid;
}

std::unique_ptr<Grid> make_box(const Section& keys) { return std::make_unique<Box>(keys); }

}  // namespace lodestone::aero::detail
