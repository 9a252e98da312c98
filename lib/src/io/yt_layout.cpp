#include "io/yt_layout.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "io/hdf5.hpp"
#include "io/leaves.hpp"

// A grid of the Gridded Data Format has even cells, of the mean width over refine_by^level. An
// unstretched mesh is one grid. A mesh with one stretched axis is a grid for each slab of cells
// across that axis, at the fractional level that gives the slab its width. A refined mesh is a grid
// for each leaf.

namespace lodestone::detail {
namespace {

/// Each slab adds about 3 kB to the file, and a millisecond to opening it with netCDF.
constexpr int most_slabs = 1024;

/// So large that every slab's level rounds to zero, and yt takes no slab for the child of another.
constexpr double slab_refinement = 1e100;

std::vector<int> stretched_axes(const Mesh& grid) {
  std::vector<int> axes{0, 1, 2};
  std::erase_if(axes, [&](int axis) { return !grid.stretched(axis) || !grid.active(axis); });
  return axes;
}

std::vector<std::int64_t> as_integers(Index index) { return {index.x, index.y, index.z}; }

/// yt makes each member of this group an attribute of its dataset.
void write_yt_units(hid_t file, const ReaderInfo& info) {
  const h5::Handle group = h5::create_group(file, "dataset_units");
  const auto add = [&](const char* name, double value, const std::string& unit) {
    h5::Handle number = h5::write_dataset(group, name, {}, std::vector{value});
    h5::write_attribute(number, "unit", unit);
    number.close();
  };
  add("length_unit", 1, info.length_unit.empty() ? "cm" : info.length_unit);
  add("time_unit", 1, info.time_unit.empty() ? "s" : info.time_unit);
  add("mass_unit", 1, "g");
  // In code units the magnetic pressure is B²/2, and in gauss it is B²/8π.
  add("magnetic_unit", std::sqrt(4 * std::numbers::pi), "gauss");
  if (info.gamma > 0) {
    add("gamma", info.gamma, "dimensionless");
  }
}

void write_yt_parameters(hid_t parameters, const FileJob& job, const Mesh& grid) {
  using h5::write_attribute;
  std::vector<std::int64_t> boundaries;
  for (const int axis : {0, 0, 1, 1, 2, 2}) {
    boundaries.push_back(grid.periodic(axis) ? 0 : 2);
  }
  write_attribute<std::int64_t>(parameters, "dimensionality",
                                grid.active(2) ? 3 : (grid.active(1) ? 2 : 1));
  write_attribute(parameters, "domain_dimensions", as_integers(grid.cells));
  write_attribute(parameters, "current_time", job.stamp.time);
  write_attribute(parameters, "domain_left_edge",
                  std::vector{grid.lower.x, grid.lower.y, grid.lower.z});
  write_attribute(parameters, "domain_right_edge",
                  std::vector{grid.upper.x, grid.upper.y, grid.upper.z});
  write_attribute(parameters, "unique_identifier",
                  job.stamp.run_id + "-" + job.path().stem().string());
  write_attribute<std::int64_t>(parameters, "cosmological_simulation", 0);
  write_attribute<std::int64_t>(parameters, "num_ghost_zones", 0);
  write_attribute<std::int64_t>(parameters, "field_ordering", 1);
  write_attribute(parameters, "boundary_conditions", boundaries);
  if (grid.curved()) {
    constexpr std::int64_t polar = 1;  // yt's "cylindrical" puts the height before the azimuth
    constexpr std::int64_t spherical = 3;
    write_attribute(parameters, "geometry",
                    grid.geometry == Geometry::cylindrical ? polar : spherical);
  }
}

void write_field_types(hid_t file, const FileJob& job) {
  const h5::Handle types = h5::create_group(file, "field_types");
  for (const Dataset& field : job.fields()) {
    h5::write_fixed_text(h5::create_group(types, field.name), "field_units",
                         field.unit.empty() || field.unit == "dBZ" ? "dimensionless" : field.unit);
  }
}

/// The grids all have `cells`. Their three `left_indices` each count widths of their own cells.
template <class Number>
void write_grid_table(hid_t file, Index cells, const std::vector<Number>& levels,
                      const std::vector<Number>& left_indices) {
  const hsize_t count = levels.size();
  std::vector<std::int64_t> dimensions;
  for (hsize_t grid = 0; grid < count; ++grid) {
    dimensions.insert(dimensions.end(), {cells.x, cells.y, cells.z});
  }
  h5::write_dataset(file, "grid_dimensions", {count, 3}, dimensions).close();
  h5::write_dataset(file, "grid_left_index", {count, 3}, left_indices).close();
  h5::write_dataset(file, "grid_level", {count}, levels).close();
  h5::write_dataset(file, "grid_parent_id", {count}, std::vector<std::int64_t>(count, -1)).close();
  h5::write_dataset(file, "grid_particle_count", {count, 1}, std::vector<std::int64_t>(count))
      .close();
}

h5::Handle create_grid_group(hid_t data, int number) {
  return h5::create_group(data, fmt::format("grid_{:010}", number));
}

void write_single_grid(hid_t file, hid_t parameters, const FileJob& job) {
  h5::write_attribute<std::int64_t>(parameters, "refine_by", 2);
  write_grid_table<std::int64_t>(file, job.grid.cells, {0}, {0, 0, 0});
  const h5::Handle grid = create_grid_group(h5::create_group(file, "data"), 0);
  for (const Dataset& field : job.fields()) {
    h5::check(H5Lcreate_hard(file, field.name.c_str(), grid, field.name.c_str(), H5P_DEFAULT,
                             H5P_DEFAULT));
  }
}

/// A virtual dataset in `grid` that shows the cells `box` of a field in the group `folder`.
void link_part(hid_t file, hid_t grid, const std::string& folder, const std::string& name,
               const Range& box) {
  const std::string path = folder + name;
  const h5::Handle whole(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
  const h5::Handle space = h5::space_of(box.extent());
  const h5::Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  h5::check(H5Pset_virtual(properties, space, ".", path.c_str(), h5::select(whole, box)));
  h5::Handle(H5Dcreate2(grid, name.c_str(), h5::Handle(H5Dget_type(whole)), space, H5P_DEFAULT,
                        properties, H5P_DEFAULT))
      .close();
}

void write_slab_grids(hid_t file, hid_t parameters, const FileJob& job, int across) {
  const Mesh& mesh = job.grid;
  std::vector<double> refine_by;  // yt wants one factor for each axis with more than one cell
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.active(axis)) {
      refine_by.push_back(axis == across ? slab_refinement : 1);
    }
  }
  h5::write_attribute(parameters, "refine_by", refine_by);
  const Range all{{}, mesh.cells};
  const h5::Handle data = h5::create_group(file, "data");
  std::vector<double> levels;
  std::vector<double> left_indices;
  for (int slab = 0; slab < mesh.cells[across]; ++slab) {
    const double width = mesh.width(across, slab);
    Vec3 left{};
    left[across] = (mesh.lower_face(across, slab) - mesh.lower[across]) / width;
    left_indices.insert(left_indices.end(), {left.x, left.y, left.z});
    levels.push_back(std::log(mesh.spacing(across) / width) / std::log(slab_refinement));
    const h5::Handle grid = create_grid_group(data, slab);
    for (const Dataset& field : job.fields()) {
      link_part(file, grid, "", field.name, all.with(across, slab, slab + 1));
    }
  }
  write_grid_table(file, all.with(across, 0, 1).extent(), levels, left_indices);
}

void link_leaves(hid_t file, const FileJob& job) {
  const h5::Handle data = h5::create_group(file, "data");
  for (int leaf = 0; leaf < std::ssize(job.blocks.leaves); ++leaf) {
    const h5::Handle grid = create_grid_group(data, leaf);
    for (const Dataset& field : job.fields()) {
      link_part(file, grid, blocks_group + "/", field.name, stored_box(job.blocks, leaf));
    }
  }
}

/// The root level, as thin as the snapshot across a slice.
Mesh root_of_leaves(const FileJob& job) {
  Mesh root = job.grid;
  for (int axis = 0; axis < 3; ++axis) {
    root.cells[axis] = job.blocks.cells[axis] > 1 ? job.blocks.root.cells[axis] : 1;
  }
  return root;
}

/// Names the dimensions of the grid tables. Without that, xarray would take the tables of snapshots
/// with different numbers of blocks for different dimensions, and multiply them out.
void name_table_dimensions(hid_t file, std::size_t grids) {
  const auto scale_of = [&](const char* name, std::size_t size) {
    std::vector<std::int64_t> numbers(size);
    std::iota(numbers.begin(), numbers.end(), 0);
    h5::Handle scale = h5::write_dataset(file, name, {size}, numbers);
    h5::check(H5DSset_scale(scale, name));
    return scale;
  };
  const auto attach = [&](const h5::Handle& scale, unsigned dimension,
                          const std::vector<const char*>& tables) {
    for (const char* table : tables) {
      h5::check(H5DSattach_scale(h5::Handle(H5Dopen2(file, table, H5P_DEFAULT)), scale, dimension));
    }
  };
  attach(scale_of("grid_number", grids), 0,
         {"grid_dimensions", "grid_left_index", "grid_level", "grid_parent_id",
          "grid_particle_count"});
  attach(scale_of("grid_axis", 3), 1, {"grid_dimensions", "grid_left_index"});
  attach(scale_of("grid_particle_type", 1), 1, {"grid_particle_count"});
}

void write_leaf_grids(hid_t file, hid_t parameters, const StoredLeaves& blocks) {
  h5::write_attribute<std::int64_t>(parameters, "refine_by", 2);
  std::vector<std::int64_t> levels;
  std::vector<std::int64_t> left_indices;
  for (const auto& [level, first] : blocks.leaves) {
    levels.push_back(level);
    for (int axis = 0; axis < 3; ++axis) {
      left_indices.push_back(blocks.cells[axis] > 1 ? first[axis] : 0);
    }
  }
  write_grid_table(file, blocks.cells, levels, left_indices);
  name_table_dimensions(file, levels.size());
}

}  // namespace

void describe_for_yt(hid_t file, const FileJob& job) {
  write_yt_units(file, job.readers);
  const std::vector<int> stretched = stretched_axes(job.grid);
  if (job.has_blocks()) {
    link_leaves(file, job);
  }
  const std::size_t most_stretched = job.has_blocks() ? 0 : 1;
  if (stretched.size() > most_stretched ||
      (!stretched.empty() && job.grid.cells[stretched[0]] > most_slabs)) {
    return;
  }
  h5::write_attribute(h5::create_group(file, "gridded_data_format"), "format_version", 1.0);
  write_field_types(file, job);
  const h5::Handle parameters = h5::create_group(file, "simulation_parameters");
  write_yt_parameters(parameters, job, job.has_blocks() ? root_of_leaves(job) : job.grid);
  if (job.has_blocks()) {
    write_leaf_grids(file, parameters, job.blocks);
  } else if (stretched.empty()) {
    write_single_grid(file, parameters, job);
  } else {
    write_slab_grids(file, parameters, job, stretched[0]);
  }
}

}  // namespace lodestone::detail
