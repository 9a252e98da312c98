#include "io/picture.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "io/hdf5.hpp"
#include "io/plain_file.hpp"
#include "io/plot.hpp"

namespace lodestone::detail {
namespace {

constexpr int most_samples = 1024;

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

const char* label_of(Geometry geometry, int axis) {
  constexpr std::array<std::array<const char*, 3>, 3> labels{
      {{"x", "y", "z"}, {"R", "phi", "z"}, {"r", "theta", "phi"}}};
  return labels.at(static_cast<std::size_t>(geometry)).at(static_cast<std::size_t>(axis));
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

}  // namespace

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
  const std::vector<double> samples = read_samples(job, box, stride);
  std::vector<double> values;
  for (const int row : shown[1]) {
    for (const int column : shown[0]) {
      values.push_back(samples[row * row_length + column]);
    }
  }
  write_atomically(job.path().replace_extension(".png"),
                   axes.size() == 2 ? plot_image(title, axes[0], axes[1], values)
                                    : plot_curve(title, axes[0], values));
}

}  // namespace lodestone::detail
