#include "io/write_file.hpp"

#include <fmt/format.h>

#include "io/corners.hpp"
#include "io/file_layout.hpp"
#include "io/hdf5.hpp"
#include "io/picture.hpp"
#include "io/plain_file.hpp"
#include "io/run_directory.hpp"
#include "io/seal.hpp"
#include "io/xdmf.hpp"
#include "lodestone/error.hpp"

namespace lodestone::detail {
namespace {

void write_whole(const FileJob& job, const Communicator& writers, const PieceSource& source) {
  const std::filesystem::path partial = partial_path(job.path());
  if (writers.rank() == 0) {
    create_layout(job, partial);
  }
  writers.barrier();
  write_values(job, partial, writers, source);
  writers.barrier();
  if (job.kind == FileKind::checkpoint) {
    seal(partial, writers);
  }
  if (writers.rank() == 0) {
    std::filesystem::rename(partial, job.path());
  }
}

void remove_old_checkpoints(const FileJob& job) {
  // The new name must be on the disk before an older checkpoint goes.
  PlainFile(job.directory, PlainFile::Mode::read).sync();
  for (const RunFile& file : list_run_files(job.directory, {job.series})) {
    if (job.keep > 0 && file.index && *file.index <= job.index - job.keep) {
      std::filesystem::remove(file.path);
    }
  }
}

}  // namespace

void write_file(const FileJob& job, const Communicator& writers, const PieceSource& source) {
  const h5::Quiet quiet;
  try {
    write_whole(job, writers, source);
  } catch (const std::runtime_error& error) {
    std::error_code ignored;
    std::filesystem::remove(partial_path(job.path()), ignored);
    throw RunError(fmt::format("cannot write {}: {}", job.path().string(), error.what()));
  }
  if (writers.rank() != 0) {
    return;
  }
  if (job.kind == FileKind::checkpoint) {
    remove_old_checkpoints(job);
  } else if (job.kind == FileKind::snapshot) {
    add_to_xdmf(job);
    if (!job.picture.empty()) {
      const auto corners = std::filesystem::path(job.directory) / (job.series + corners_suffix);
      const bool fitted = !job.grid.curved() && job.grid.active(0) && job.grid.active(2) &&
                          std::filesystem::exists(corners);
      fitted ? draw_fitted_picture(job, corners) : draw_picture(job);
    }
  }
}

}  // namespace lodestone::detail
