#include "io/picture.hpp"

#include <fmt/format.h>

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

}  // namespace

void draw_picture(const FileJob& job) {
  const Geometry& grid = job.geometry;
  std::string title = fmt::format("{} at t = {:.6g}", job.picture, job.stamp.time);
  Range box{{}, grid.cells};
  Index stride{1, 1, 1};
  std::vector<PlotAxis> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = grid.cells[axis];
    if (cells > 1 && axes.size() == 2) {
      box = box.with(axis, cells / 2, cells / 2 + 1);
      title += fmt::format(", z = {:.4g}", grid.centre(axis, cells / 2));
    } else if (cells > 1 || (axis == 2 && axes.empty())) {
      stride[axis] = (cells - 1) / most_samples + 1;
      axes.push_back({std::string(1, "xyz"[axis]), grid.lower[axis], grid.upper[axis],
                      (cells - 1) / stride[axis] + 1});
    }
  }
  const std::vector<double> values = read_samples(job, box, stride);
  write_atomically(job.path().replace_extension(".png"),
                   axes.size() == 2 ? plot_image(title, axes[0], axes[1], values)
                                    : plot_curve(title, axes[0], values));
}

}  // namespace lodestone::detail
