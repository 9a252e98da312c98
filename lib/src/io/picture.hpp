#pragma once

#include "io/file_job.hpp"

namespace lodestone::detail {

/// Draws one field of a finished snapshot as a PNG beside it: the middle z plane of a volume, a
/// plane as it is, or a line as a curve.
void draw_picture(const FileJob& job);

/// For a body-fitted grid: draws the first layer of cells along y where they lie, seen from the
/// side.
void draw_fitted_picture(const FileJob& job, const std::filesystem::path& corner_file);

/// What a picture calls an axis.
const char* label_of(Geometry geometry, int axis);

}  // namespace lodestone::detail
