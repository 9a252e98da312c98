#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "lodestone/range.hpp"

namespace lodestone::detail {

/// An HDF5 file that is open for reading. Every failure is an InputError that names it.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  bool has(const std::string& dataset) const;
  /// Of a dataset that is stored as (z, y, x).
  Index shape_of(const std::string& dataset) const;

 private:
  friend class DatasetReader;
  struct Open;
  std::filesystem::path path_;
  std::unique_ptr<Open> open_;
};

/// Reads boxes of one numeric dataset as doubles. It may outlive the InputFile.
class DatasetReader {
 public:
  /// Throws unless the dataset exists with this shape, stored as (z, y, x).
  DatasetReader(const InputFile& file, const std::string& name, Index shape);
  ~DatasetReader();
  DatasetReader(const DatasetReader&) = delete;
  DatasetReader& operator=(const DatasetReader&) = delete;

  void read(const Range& box, double* values) const;

 private:
  struct Open;
  std::string description_;
  std::unique_ptr<Open> open_;
};

}  // namespace lodestone::detail
