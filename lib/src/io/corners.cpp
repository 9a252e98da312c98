#include "io/corners.hpp"

#include <fmt/format.h>

#include <array>

#include "io/hdf5.hpp"
#include "io/plain_file.hpp"

namespace lodestone::detail {
namespace {

std::array<hsize_t, 4> with_components(Index index, hsize_t last) {
  return {static_cast<hsize_t>(index.z), static_cast<hsize_t>(index.y),
          static_cast<hsize_t>(index.x), last};
}

/// The space of `dataset` with the corners in `box` selected, and a space in memory for them.
std::pair<h5::Handle, h5::Handle> select_corners(hid_t dataset, const Range& box) {
  const auto count = with_components(box.extent(), 3);
  h5::Handle selection(H5Dget_space(dataset));
  h5::check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, with_components(box.begin, 0).data(),
                                nullptr, count.data(), nullptr));
  return {std::move(selection), h5::Handle(H5Screate_simple(4, count.data(), nullptr))};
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
  const auto [selection, memory] = select_corners(dataset, box);
  h5::check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, selection, H5P_DEFAULT, corners.data()));
}

void write_corners(const std::filesystem::path& path, Index cells,
                   const std::function<Vec3(Index)>& corner) {
  const Range all{{}, cells + Index{1, 1, 1}};
  h5::Handle file(
      H5Fcreate(partial_path(path).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, h5::file_access()));
  const h5::Handle space(H5Screate_simple(4, with_components(all.end, 3).data(), nullptr));
  h5::Handle dataset(
      H5Dcreate2(file, "corners", H5T_IEEE_F64LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  for (const Range& box : cut(all, largest_piece)) {
    write_box(dataset, corner, box);
  }
  dataset.close();
  file.close();
  publish_partial(path);
}

/// The grids of one run differ only in how they are coarsened and sliced, which their shape and
/// three of their corners tell.
bool holds_corners(const std::filesystem::path& path, Index cells,
                   const std::function<Vec3(Index)>& corner) {
  const h5::Handle file = h5::open_for_reading(path);
  const h5::Handle dataset(H5Dopen2(file, "corners", H5P_DEFAULT));
  const h5::Handle space(
      H5Screate_simple(4, with_components(cells + Index{1, 1, 1}, 3).data(), nullptr));
  const auto is_stored = [&](Index at) {
    const auto [selection, memory] = select_corners(dataset, {at, at + Index{1, 1, 1}});
    Vec3 stored;
    h5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, selection, H5P_DEFAULT, &stored));
    return stored == corner(at);
  };
  return H5Sextent_equal(space, h5::Handle(H5Dget_space(dataset))) > 0 && is_stored({}) &&
         is_stored({cells.x / 2, cells.y / 2, cells.z / 2}) && is_stored(cells);
}

}  // namespace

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

std::string corners_name(const std::string& series, std::int64_t number) {
  return number == 1 ? series + ".corners.hdf5" : fmt::format("{}.corners.{}.hdf5", series, number);
}

std::string provide_corners(const std::filesystem::path& directory, const std::string& series,
                            Index cells, const std::function<Vec3(Index)>& corner) {
  const h5::Quiet quiet;
  for (int number = 1;; ++number) {
    const std::filesystem::path path = directory / corners_name(series, number);
    try {
      if (!std::filesystem::exists(path)) {
        write_corners(path, cells, corner);
      } else if (!holds_corners(path, cells, corner)) {
        continue;
      }
      return path.filename().string();
    } catch (const RunError& error) {
      std::error_code ignored;
      std::filesystem::remove(partial_path(path), ignored);
      throw RunError(fmt::format("cannot write {}: {}", path.string(), error.what()));
    }
  }
}

std::string provide_corners(const std::filesystem::path& directory, const std::string& series,
                            const Mesh& grid) {
  return provide_corners(directory, series, grid.cells,
                         [&](Index at) { return corner_at(grid, at); });
}

}  // namespace lodestone::detail
