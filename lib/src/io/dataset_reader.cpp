#include "io/dataset_reader.hpp"

#include <fmt/format.h>

#include <array>

#include "io/hdf5.hpp"
#include "io/hdf5_queue.hpp"
#include "io/input_dataset.hpp"
#include "lodestone/error.hpp"

namespace lodestone::detail {

struct InputFile::Open {
  h5::Handle file;
};

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  wait_for_hdf5_jobs();
  const h5::Quiet quiet;
  try {
    open_ = std::make_unique<Open>(Open{h5::open_for_reading(path_)});
  } catch (const RunError& error) {
    throw InputError(
        fmt::format("{}: cannot read the HDF5 file: {}", path_.string(), error.what()));
  }
}

InputFile::~InputFile() = default;

bool InputFile::has(const std::string& dataset) const {
  return H5Lexists(open_->file, dataset.c_str(), H5P_DEFAULT) > 0;
}

Index InputFile::shape_of(const std::string& dataset) const {
  const h5::Handle space(
      H5Dget_space(h5::Handle(H5Dopen2(open_->file, dataset.c_str(), H5P_DEFAULT))));
  std::array<hsize_t, H5S_MAX_RANK> extent{};
  h5::check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  return {static_cast<int>(extent[2]), static_cast<int>(extent[1]), static_cast<int>(extent[0])};
}

struct DatasetReader::Open {
  h5::InputDataset dataset;
};

DatasetReader::DatasetReader(const InputFile& file, const std::string& name, Index shape)
    : description_(
          fmt::format("{}: cannot read the HDF5 dataset '{}': ", file.path_.string(), name)) {
  const h5::Quiet quiet;
  try {
    open_ = std::make_unique<Open>(Open{{file.open_->file, name, shape}});
  } catch (const RunError& error) {
    throw InputError(description_ + error.what());
  }
}

DatasetReader::~DatasetReader() = default;

void DatasetReader::read(const Range& box, double* values) const {
  const h5::Quiet quiet;
  try {
    open_->dataset.read(box, values);
  } catch (const RunError& error) {
    throw InputError(description_ + error.what());
  }
}

}  // namespace lodestone::detail
