#include "io/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "io/hdf5.hpp"
#include "io/plain_file.hpp"
#include "io/plot.hpp"

namespace lodestone::detail {
namespace {

constexpr int most_samples = 1024;
constexpr int map_samples = 512;

std::vector<double> read_samples(const FileJob& job, const Range& box, Index stride) {
  const h5::Handle file = h5::open_for_reading(job.path());
  const h5::Handle dataset(H5Dopen2(file, job.picture.c_str(), H5P_DEFAULT));
  const h5::Handle selection = h5::select(dataset, box, stride);
  const auto count = static_cast<int>(h5::check(H5Sget_select_npoints(selection)));
  std::vector<double> values(static_cast<std::size_t>(count));
  h5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, h5::space_of({count, 1, 1}), selection, H5P_DEFAULT,
                    values.data()));
  return values;
}

/// For each evenly spaced point of a plot's axis, the sample that it shows.
std::vector<int> samples_along(const Mesh& grid, int axis, int stride) {
  const int count = grid.stretched(axis) ? most_samples : (grid.cells[axis] - 1) / stride + 1;
  std::vector<int> samples(static_cast<std::size_t>(count));
  for (int point = 0; point < count; ++point) {
    const double position = std::lerp(grid.lower[axis], grid.upper[axis], (point + 0.5) / count);
    samples[point] = grid.stretched(axis) ? grid.cell_at(axis, position) / stride : point;
  }
  return samples;
}

/// A plane of x and y, turned so that north is up and east is to the right.
std::string plot_map(const std::string& title, const PlotAxis& x, const PlotAxis& y,
                     const std::vector<double>& values, double x_azimuth) {
  const double cosine = std::cos(x_azimuth * std::numbers::pi / 180);
  const double sine = std::sin(x_azimuth * std::numbers::pi / 180);
  const auto axis_along = [&](const char* label, double per_x, double per_y) {
    const auto [x_low, x_high] = std::minmax({per_x * x.lower, per_x * x.upper});
    const auto [y_low, y_high] = std::minmax({per_y * y.lower, per_y * y.upper});
    return PlotAxis{label, x_low + y_low, x_high + y_high, map_samples};
  };
  const PlotAxis east = axis_along("east", sine, cosine);
  const PlotAxis north = axis_along("north", cosine, -sine);
  const auto sample_of = [](const PlotAxis& axis, double place) {
    return static_cast<int>(
        std::floor(axis.samples * (place - axis.lower) / (axis.upper - axis.lower)));
  };
  std::vector<double> turned;
  std::vector<bool> blank;
  for (int row = 0; row < map_samples; ++row) {
    const double n = std::lerp(north.lower, north.upper, (row + 0.5) / map_samples);
    for (int column = 0; column < map_samples; ++column) {
      const double e = std::lerp(east.lower, east.upper, (column + 0.5) / map_samples);
      const int i = sample_of(x, cosine * n + sine * e);
      const int j = sample_of(y, cosine * e - sine * n);
      blank.push_back(i < 0 || i >= x.samples || j < 0 || j >= y.samples);
      turned.push_back(values[blank.back() ? 0 : j * x.samples + i]);
    }
  }
  return plot_image(title, east, north, turned, blank);
}

}  // namespace

const char* label_of(Geometry geometry, int axis) {
  constexpr std::array<std::array<const char*, 3>, 3> labels{
      {{"x", "y", "z"}, {"R", "phi", "z"}, {"r", "theta", "phi"}}};
  return labels.at(static_cast<std::size_t>(geometry)).at(static_cast<std::size_t>(axis));
}

void draw_picture(const FileJob& job) {
  const Mesh& grid = job.grid;
  std::string title = fmt::format("{} at t = {:.6g}", job.picture, job.stamp.time);
  Range box{{}, grid.cells};
  Index stride{1, 1, 1};
  std::vector<PlotAxis> axes;
  std::array<std::vector<int>, 2> shown{{{0}, {0}}};
  int row_length = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = grid.cells[axis];
    if (cells > 1 && axes.size() == 2) {
      box = box.with(axis, cells / 2, cells / 2 + 1);
      title +=
          fmt::format(", {} = {:.4g}", label_of(grid.geometry, axis), grid.centre(axis, cells / 2));
    } else if (cells > 1 || (axis == 2 && axes.empty())) {
      stride[axis] = (cells - 1) / most_samples + 1;
      row_length = axes.empty() ? (cells - 1) / stride[axis] + 1 : row_length;
      const auto& samples = shown.at(axes.size()) = samples_along(grid, axis, stride[axis]);
      axes.push_back({label_of(grid.geometry, axis), grid.lower[axis], grid.upper[axis],
                      static_cast<int>(samples.size())});
    }
  }
  if (axes.size() == 2 && axes[1].label == "z" && job.readers.z_direction == "down") {
    std::swap(axes[1].lower, axes[1].upper);
    std::ranges::reverse(shown[1]);
  }
  const std::vector<double> samples = read_samples(job, box, stride);
  std::vector<double> values;
  for (const int row : shown[1]) {
    for (const int column : shown[0]) {
      values.push_back(samples[row * row_length + column]);
    }
  }
  const std::filesystem::path path = job.path().replace_extension(".png");
  if (const auto azimuth = job.readers.x_azimuth; azimuth && grid.active(0) && grid.active(1)) {
    write_atomically(path, plot_map(title, axes[0], axes[1], values, *azimuth));
  } else {
    write_atomically(path, axes.size() == 2 ? plot_image(title, axes[0], axes[1], values)
                                            : plot_curve(title, axes[0], values));
  }
}

}  // namespace lodestone::detail
