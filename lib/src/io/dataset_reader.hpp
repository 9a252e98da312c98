#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "lodestone/range.hpp"

namespace lodestone::detail {

/// Reads boxes of one numeric dataset as doubles. Every failure is an InputError naming the file.
class DatasetReader {
 public:
  /// Throws unless the dataset exists with this shape, stored as (z, y, x).
  DatasetReader(const std::filesystem::path& file, const std::string& name, Index shape);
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
