#include "io/file_layout.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <array>
#include <cmath>

#include "io/chunks.hpp"
#include "io/hdf5.hpp"
#include "io/leaves.hpp"
#include "io/particle_layout.hpp"
#include "io/seal.hpp"
#include "io/yt_layout.hpp"

namespace lodestone::detail {
namespace {

using h5::check;
using h5::Handle;
using h5::write_attribute;

void write_stamp(hid_t file, const Stamp& stamp) {
  write_attribute(file, "time", stamp.time);
  write_attribute(file, "step", stamp.step);
  write_attribute(file, "format_version", format_version);
  write_attribute(file, "input", stamp.input);
  write_attribute(file, "code_version", std::string(LODESTONE_VERSION));
  write_attribute(file, "run_id", stamp.run_id);
  write_attribute(file, "file_digests", stamp.file_digests);
  write_attribute(file, "changes", stamp.changes);
}

Handle storage_properties(const FileJob& job, const Dataset& field) {
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  if (job.compress) {
    std::array<hsize_t, 3> chunk{};
    check(H5Sget_simple_extent_dims(h5::space_of(field.chunk), chunk.data(), nullptr));
    check(H5Pset_chunk(properties, 3, chunk.data()));
    check(H5Pset_shuffle(properties));
    check(H5Pset_deflate(properties, deflate_level));
  } else {
    check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
    check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  }
  return properties;
}

void create_field(hid_t file, const FileJob& job, const Dataset& field) {
  Handle dataset(H5Dcreate2(
      file, field.name.c_str(), job.single_precision ? H5T_IEEE_F32LE : H5T_IEEE_F64LE,
      h5::space_of(field.shape), H5P_DEFAULT, storage_properties(job, field), H5P_DEFAULT));
  if (!field.unit.empty()) {
    write_attribute(dataset, "units", field.unit);
  }
  if (!field.standard_name.empty()) {
    write_attribute(dataset, "standard_name", field.standard_name);
  }
  const double rounding = job.single_precision ? std::ldexp(1.0, -24) : 0;
  write_attribute(dataset, "relative_error", std::max(field.error.relative, rounding));
  write_attribute(dataset, "absolute_error", field.error.absolute);
  dataset.close();
}

bool follows_cf(const FileJob& job) {
  return !std::ranges::all_of(job.datasets, &std::string::empty, &Dataset::standard_name);
}

/// A solver that gives standard names without a unit of length is taken to work in metres.
FileJob with_cf_units(FileJob job) {
  if (job.readers.length_unit.empty() && follows_cf(job)) {
    job.readers.length_unit = "m";
    job.readers.z_direction = "up";
  }
  return job;
}

void describe_axis(hid_t scale, const FileJob& job, int axis) {
  constexpr std::array<std::array<const char*, 3>, 2> curved_names{
      {{"radius", "azimuth", "height"}, {"radius", "angle from the pole", "azimuth"}}};
  const Geometry geometry = job.grid.geometry;
  const ReaderInfo& info = job.readers;
  const bool angle = job.grid.curved() && axis > 0 && axis <= azimuth_axis(geometry);
  const std::string length = info.length_unit.empty() ? "code_length" : info.length_unit;
  write_attribute<std::string>(scale, "units", angle ? "rad" : length);
  if (job.grid.curved()) {
    write_attribute<std::string>(scale, "long_name",
                                 curved_names.at(geometry == Geometry::spherical ? 1 : 0).at(axis));
  }
  if (axis == 2 && !info.z_direction.empty()) {
    write_attribute(scale, "positive", info.z_direction);
  }
}

void attach_coordinates(hid_t file, const FileJob& job) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> centres(static_cast<std::size_t>(job.grid.cells[axis]));
    for (int index = 0; double& centre : centres) {
      centre = job.grid.centre(axis, index++);
    }
    const std::string name(1, "xyz"[axis]);
    Handle scale = h5::write_dataset(file, name, {centres.size()}, centres);
    check(H5DSset_scale(scale, name.c_str()));
    describe_axis(scale, job, axis);
    write_attribute(scale, "axis", std::string(1, "XYZ"[axis]));
    for (const Dataset& field : job.fields()) {
      check(H5DSattach_scale(Handle(H5Dopen2(file, field.name.c_str(), H5P_DEFAULT)), scale,
                             static_cast<unsigned>(2 - axis)));
    }
    scale.close();
  }
}

/// A scalar coordinate, along which xarray joins snapshots.
void attach_time(hid_t file, const FileJob& job) {
  const std::string& unit = job.readers.time_unit;
  Handle time = h5::write_dataset(file, "time", {}, std::vector{job.stamp.time});
  write_attribute<std::string>(time, "units", unit.empty() ? "code_time" : unit);
  time.close();
  for (const Dataset& field : job.fields()) {
    write_attribute<std::string>(Handle(H5Dopen2(file, field.name.c_str(), H5P_DEFAULT)),
                                 "coordinates", "time");
  }
}

void describe_shape(hid_t file, const FileJob& job) {
  const Mesh& grid = job.grid;
  constexpr std::array<const char*, 3> names{"cartesian", "cylindrical", "spherical"};
  write_attribute<std::string>(file, "geometry", names.at(static_cast<std::size_t>(grid.geometry)));
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> faces(static_cast<std::size_t>(grid.cells[axis]) + 1);
    for (int index = 0; double& face : faces) {
      face = grid.lower_face(axis, index++);
    }
    const std::string name = fmt::format("{}_faces", "xyz"[axis]);
    Handle scale = h5::write_dataset(file, name, {faces.size()}, faces);
    check(H5DSset_scale(scale, name.c_str()));
    describe_axis(scale, job, axis);
    scale.close();
  }
}

void describe_for_readers(hid_t file, const FileJob& job) {
  attach_coordinates(file, job);
  attach_time(file, job);
  if (follows_cf(job)) {
    write_attribute<std::string>(file, "Conventions", "CF-1.8");
  }
  if (!job.grid.uniform_cartesian()) {
    describe_shape(file, job);
  }
  describe_for_yt(file, job);
}

}  // namespace

void create_layout(const FileJob& job, const std::filesystem::path& path) {
  const bool checkpoint = job.kind == FileKind::checkpoint;
  const Handle properties(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_userblock(properties, checkpoint ? seal_bytes : 0));
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, properties, h5::file_access()));
  write_stamp(file, job.stamp);
  if (job.holds_particles()) {
    create_particle_layout(file, job);
    file.close();
    return;
  }
  if (job.has_blocks()) {
    write_leaf_tables(file, job);
  }
  for (const Dataset& field : job.datasets) {
    create_field(file, job, field);
  }
  if (checkpoint) {
    h5::write_counts(file, "counters", job.counters);
    h5::write_scalars(file, "scalars", job.scalars);
    h5::write_counts(file, "next_index", job.next_index);
  } else {
    describe_for_readers(file, with_cf_units(job));
  }
  file.close();
}

}  // namespace lodestone::detail
