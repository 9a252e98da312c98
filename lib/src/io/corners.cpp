#include "io/corners.hpp"

#include <fmt/format.h>

#include <array>

#include "io/hdf5.hpp"
#include "io/plain_file.hpp"

namespace lodestone::detail {
namespace {

Vec3 corner_at(const Mesh& grid, Index at) {
  constexpr double widest_wedge = 0.01;
  Vec3 position;
  for (int axis = 0; axis < 3; ++axis) {
    const bool wedge = axis > 0 && axis <= azimuth_axis(grid.geometry) && !grid.active(axis);
    position[axis] =
        wedge ? grid.centre(axis, 0) + (at[axis] - 0.5) * std::min(grid.spacing(axis), widest_wedge)
              : grid.lower_face(axis, at[axis]);
  }
  return to_cartesian(grid.geometry, position);
}

std::array<hsize_t, 4> with_components(Index index, hsize_t last) {
  return {static_cast<hsize_t>(index.z), static_cast<hsize_t>(index.y),
          static_cast<hsize_t>(index.x), last};
}

void write_box(hid_t dataset, const std::function<Vec3(Index)>& corner, const Range& box) {
  std::vector<Vec3> corners;
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      for (int x = box.begin.x; x < box.end.x; ++x) {
        corners.push_back(corner({x, y, z}));
      }
    }
  }
  const auto count = with_components(box.extent(), 3);
  const h5::Handle selection(H5Dget_space(dataset));
  h5::check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, with_components(box.begin, 0).data(),
                                nullptr, count.data(), nullptr));
  h5::check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE,
                     h5::Handle(H5Screate_simple(4, count.data(), nullptr)), selection, H5P_DEFAULT,
                     corners.data()));
}

}  // namespace

void write_corners(const Mesh& grid, const std::filesystem::path& path) {
  write_corners(grid.cells, [&](Index at) { return corner_at(grid, at); }, path);
}

void write_corners(Index cells, const std::function<Vec3(Index)>& corner,
                   const std::filesystem::path& path) {
  const Range all{{}, cells + Index{1, 1, 1}};
  try {
    h5::Handle file(H5Fcreate(partial_path(path).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    const h5::Handle space(H5Screate_simple(4, with_components(all.end, 3).data(), nullptr));
    h5::Handle dataset(
        H5Dcreate2(file, "corners", H5T_IEEE_F64LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    for (const Range& box : cut(all, largest_piece)) {
      write_box(dataset, corner, box);
    }
    dataset.close();
    file.close();
  } catch (const RunError& error) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), error.what()));
  }
  std::filesystem::rename(partial_path(path), path);
}

}  // namespace lodestone::detail
