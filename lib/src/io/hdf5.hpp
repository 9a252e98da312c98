#pragma once

// A thin layer over HDF5's C interface. Failures throw a RunError with the cause alone; callers
// add the file's name.

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "io/file_job.hpp"

namespace lodestone::detail::h5 {

[[noreturn]] void throw_last_error();

template <class Status>
Status check(Status status) {
  if (status < 0) {
    throw_last_error();
  }
  return status;
}

/// Keeps HDF5 from printing its error stack.
class Quiet {
 public:
  Quiet();
  ~Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  H5E_auto2_t printer_ = nullptr;
  void* data_ = nullptr;
};

/// Owns any HDF5 identifier.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  operator hid_t() const { return id_; }

  /// Closing writes buffered data, so a writer must see whether it worked.
  void close() { check(H5Idec_ref(release())); }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Properties for opening any file. They turn off HDF5's locks, which many cluster file systems
/// lack: a run holds its whole folder, and writes each file under a name that nobody else opens.
Handle file_access();
Handle open_for_reading(const std::filesystem::path& path);
Handle create_group(hid_t parent, const std::string& name);

/// A dataspace shaped (z, y, x).
Handle space_of(Index shape);
/// The space of `dataset` with `box` selected, taking every `stride`th element. A dataset of fewer
/// dimensions has those of x, or of y and x.
Handle select(hid_t dataset, const Range& box, Index stride = {1, 1, 1});

/// A small dataset of doubles or 64-bit integers.
template <class T>
Handle write_dataset(hid_t parent, const std::string& name, const std::vector<hsize_t>& shape,
                     const std::vector<T>& values);

/// For double, std::int64_t, vectors of them, and std::string.
template <class T>
void write_attribute(hid_t object, const std::string& name, const T& value);
/// Fixed-length text, which yt needs in place of a variable-length string.
void write_fixed_text(hid_t object, const std::string& name, const std::string& text);

/// For double, std::int64_t and std::string.
template <class T>
T read_attribute(hid_t object, const std::string& name);

/// As the attributes of a group.
void write_counts(hid_t file, const std::string& group, const Counts& counts);
Counts read_counts(hid_t file, const std::string& group);

/// Likewise, in a group that is left out when there are none.
void write_scalars(hid_t file, const std::string& group,
                   const std::map<std::string, double>& scalars);
std::map<std::string, double> read_scalars(hid_t file, const std::string& group);

}  // namespace lodestone::detail::h5
