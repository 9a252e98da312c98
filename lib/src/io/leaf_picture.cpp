#include <fmt/format.h>

#include <cmath>

#include "io/hdf5.hpp"
#include "io/leaves.hpp"
#include "io/picture.hpp"
#include "io/plain_file.hpp"
#include "io/plot.hpp"

namespace lodestone::detail {
namespace {

/// The pixels whose centres lie in some cells of a mesh, and the cell that each shows.
struct PixelRun {
  int first = 0;
  std::vector<int> cells{0};
};

PixelRun pixels_over(const Mesh& mesh, const Range& cells, int axis, const PlotAxis& plot) {
  const double pitch = (plot.upper - plot.lower) / plot.samples;
  const auto pixel_from = [&](int face) {
    return static_cast<int>(std::ceil((mesh.lower_face(axis, face) - plot.lower) / pitch - 0.5));
  };
  PixelRun run{pixel_from(cells.begin[axis]), {}};
  for (int pixel = run.first; pixel < pixel_from(cells.end[axis]); ++pixel) {
    const int cell = mesh.cell_at(axis, plot.lower + (pixel + 0.5) * pitch);
    run.cells.push_back(std::clamp(cell, cells.begin[axis], cells.end[axis] - 1) -
                        cells.begin[axis]);
  }
  return run;
}

/// A picture with one sample for each pixel, painted leaf by leaf.
class LeafPainter {
 public:
  explicit LeafPainter(const FileJob& job)
      : job_(&job), title_(fmt::format("{} at t = {:.6g}", job.picture, job.stamp.time)) {
    const Mesh& grid = job.grid;
    for (int axis = 0; axis < 3; ++axis) {
      if (job.blocks.cells[axis] > 1 && axes_.size() == 2) {
        cut_ = (grid.lower.z + grid.upper.z) / 2;
        title_ += fmt::format(", {} = {:.4g}", label_of(grid.geometry, axis), *cut_);
      } else if (job.blocks.cells[axis] > 1) {
        axes_.push_back(axis);
        plots_.push_back({label_of(grid.geometry, axis), grid.lower[axis], grid.upper[axis], 0});
      }
    }
    fit_samples_to_pixels(plots_);
    const int pixels = plots_[0].samples * (plots_.size() == 2 ? plots_[1].samples : 1);
    values_.resize(static_cast<std::size_t>(pixels));
    outlines_.resize(values_.size());
  }

  void paint(hid_t dataset, int leaf, const Mesh& mesh) {
    const StoredLeaves& blocks = job_->blocks;
    const Range cells = Range{{}, blocks.cells}.shifted(blocks.leaves[leaf].first);
    Range box = stored_box(blocks, leaf);
    if (cut_) {
      const int plane = mesh.cell_at(2, *cut_) - cells.begin.z;
      box = box.intersection(box.with(2, box.begin.z + plane, box.begin.z + plane + 1));
    }
    if (!box.empty()) {
      std::vector<double> plane(static_cast<std::size_t>(box.size()));
      h5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, h5::space_of(box.extent()),
                        h5::select(dataset, box), H5P_DEFAULT, plane.data()));
      fill(plane, pixels_over(mesh, cells, axes_[0], plots_[0]),
           axes_.size() == 2 ? pixels_over(mesh, cells, axes_[1], plots_[1]) : PixelRun());
    }
  }

  std::string png() const {
    return plots_.size() == 2 ? plot_image(title_, plots_[0], plots_[1], values_, outlines_)
                              : plot_curve(title_, plots_[0], values_);
  }

 private:
  /// The outlines of very small blocks would hide their data.
  void fill(const std::vector<double>& plane, const PixelRun& across, const PixelRun& up) {
    const bool outlined = across.cells.size() >= 6 && up.cells.size() >= 6;
    const std::size_t row_length = job_->blocks.cells[axes_[0]];
    for (std::size_t row = 0; row < up.cells.size(); ++row) {
      for (std::size_t column = 0; column < across.cells.size(); ++column) {
        const std::size_t pixel = (up.first + row) * plots_[0].samples + across.first + column;
        values_.at(pixel) = plane[up.cells[row] * row_length + across.cells[column]];
        outlines_.at(pixel) = outlined && (row == 0 || column == 0);
      }
    }
  }

  const FileJob* job_;
  std::string title_;
  std::optional<double> cut_;  ///< the z of the plane, in three dimensions
  std::vector<int> axes_;
  std::vector<PlotAxis> plots_;
  std::vector<double> values_;
  std::vector<bool> outlines_;
};

}  // namespace

void draw_leaves(const FileJob& job) {
  const h5::Handle file = h5::open_for_reading(job.path());
  const h5::Handle dataset(H5Dopen2(file, (blocks_group + "/" + job.picture).c_str(), H5P_DEFAULT));
  const std::vector<Mesh> meshes = meshes_of_levels(job.blocks);
  LeafPainter painter(job);
  for (int leaf = 0; leaf < std::ssize(job.blocks.leaves); ++leaf) {
    painter.paint(dataset, leaf, meshes[job.blocks.leaves[leaf].level]);
  }
  write_atomically(job.path().replace_extension(".png"), painter.png());
}

}  // namespace lodestone::detail
