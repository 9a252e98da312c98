#include "io/particle_layout.hpp"

#include "io/hdf5.hpp"

namespace lodestone::detail {
namespace {

void write_gadget_header(hid_t file, const FileJob& job) {
  const h5::Handle header = h5::create_group(file, "Header");
  const BoundingCube cube = cube_round(job.grid);
  const std::vector<std::int64_t> counts{0, job.particles, 0, 0, 0, 0};
  const bool has_masses = std::ranges::count(job.datasets, "mass", &Dataset::name) > 0;
  h5::write_attribute(header, "NumPart_ThisFile", counts);
  h5::write_attribute(header, "NumPart_Total", counts);
  h5::write_attribute(header, "MassTable",
                      std::vector<double>{0, has_masses ? 0.0 : 1.0, 0, 0, 0, 0});
  h5::write_attribute<std::int64_t>(header, "NumFilesPerSnapshot", 1);
  h5::write_attribute(header, "Time", job.stamp.time);
  h5::write_attribute(header, "Redshift", 0.0);
  h5::write_attribute(header, "BoxSize", cube.side);
  h5::write_attribute(header, "Origin", std::vector{cube.origin.x, cube.origin.y, cube.origin.z});
}

void create_list(hid_t file, const FileJob& job, const Dataset& list, bool of_vectors) {
  const std::array<hsize_t, 2> shape{static_cast<hsize_t>(job.particles), 3};
  const h5::Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  h5::check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  h5::check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  h5::Handle dataset(
      H5Dcreate2(file, list.name.c_str(), H5T_IEEE_F64LE,
                 h5::Handle(H5Screate_simple(of_vectors ? 2 : 1, shape.data(), nullptr)),
                 H5P_DEFAULT, properties, H5P_DEFAULT));
  if (!list.unit.empty()) {
    h5::write_attribute(dataset, "units", list.unit);
  }
  dataset.close();
}

}  // namespace

/// yt leaves out what lies on the cube's upper faces, so the cube is a little too large.
BoundingCube cube_round(const Mesh& mesh) {
  Vec3 lower = mesh.lower;
  Vec3 upper = mesh.upper;
  for (int axis = 0; axis < (mesh.geometry == Geometry::spherical ? 3 : 2) && mesh.curved();
       ++axis) {
    lower[axis] = -mesh.upper.x;
    upper[axis] = mesh.upper.x;
  }
  const Vec3 size = upper - lower;
  return {lower, (1 + 1e-9) * std::max({size.x, size.y, size.z})};
}

void create_particle_layout(hid_t file, const FileJob& job) {
  write_gadget_header(file, job);
  const h5::Handle group = h5::create_group(file, yt_particle_group);
  for (const Dataset& list : job.datasets) {
    const bool of_vectors = list.name.starts_with(yt_particle_group);
    create_list(file, job, list, of_vectors);
    const std::string name =
        list.name == "mass" ? "Masses" : (list.name == "id" ? "ParticleIDs" : list.name);
    if (!of_vectors && name.size() > 1) {  // x, y and z mean something else to yt
      h5::check(
          H5Lcreate_hard(file, list.name.c_str(), group, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    }
  }
}

}  // namespace lodestone::detail
