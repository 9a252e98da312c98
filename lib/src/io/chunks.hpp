#pragma once

#include <hdf5.h>

#include <span>

#include "io/file_job.hpp"

namespace lodestone::detail {

/// Higher levels take several times longer and gain a few percent.
inline constexpr int deflate_level = 3;

/// Whether `box` is made of whole chunks of a compressed file.
bool fills_chunks(const FileJob& job, const Dataset& field, const Range& box);

/// Rounds and compresses those chunks on several threads, as HDF5's filters would on one, and
/// writes all that are not zero. The file must be open in this process alone.
void write_chunks(const FileJob& job, const Dataset& field, hid_t dataset, const Range& box,
                  std::span<const double> values);

}  // namespace lodestone::detail
