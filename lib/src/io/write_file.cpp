#include "io/write_file.hpp"

#include <fmt/format.h>

#include "io/checkpoint_header.hpp"
#include "io/corners.hpp"
#include "io/file_layout.hpp"
#include "io/hdf5.hpp"
#include "io/leaves.hpp"
#include "io/picture.hpp"
#include "io/plain_file.hpp"
#include "io/run_files.hpp"
#include "io/seal.hpp"
#include "io/xdmf.hpp"
#include "lodestone/error.hpp"

namespace lodestone::detail {
namespace {

namespace fs = std::filesystem;

void write_whole(const FileJob& job, const Communicator& writers, const PieceSource& source) {
  const fs::path partial = partial_path(job.path());
  const bool checkpoint = job.kind == FileKind::checkpoint;
  if (writers.rank() == 0) {
    create_layout(job, partial);
  }
  writers.barrier();
  const std::optional<Checksums> checksums = write_values(job, partial, writers, source);
  writers.barrier();
  if (checkpoint) {
    seal(partial, writers);
  }
  writers.fail_together<RunError, std::runtime_error>([&] {
    sync_file(partial);
    if (checksums) {
      check_pieces(job, partial, *checksums);
    }
    if (checkpoint && writers.rank() == 0) {
      check_checkpoint_header(job, partial);
    }
  });
  if (writers.rank() == 0) {
    fs::rename(partial, job.path());
  }
}

void remove_old_checkpoints(const FileJob& job) {
  // The new name must be on the disk before an older checkpoint goes.
  sync_file(job.directory);
  for (const RunFile& file : list_run_files(job.directory, {job.series})) {
    if (job.keep > 0 && file.index && *file.index <= job.index - job.keep &&
        read_run_id(file.path) == job.stamp.run_id) {
      fs::remove(file.path);
    }
  }
}

void draw(const FileJob& job) {
  try {
    if (job.has_blocks()) {
      draw_leaves(job);
    } else if (job.fitted_corners.empty() || !job.grid.active(0) || !job.grid.active(2)) {
      draw_picture(job);
    } else {
      draw_fitted_picture(job, fs::path(job.directory) / job.fitted_corners);
    }
  } catch (const RunError& error) {
    throw RunError(fmt::format("cannot draw {}: {}", job.path().string(), error.what()));
  }
}

}  // namespace

void write_file(const FileJob& job, const Communicator& writers, const PieceSource& source) {
  const h5::Quiet quiet;
  try {
    if (writers.rank() == 0) {
      sync_files(job.directory, job.growing_files);
    }
    write_whole(job, writers, source);
  } catch (const std::runtime_error& error) {
    std::error_code ignored;
    fs::remove(partial_path(job.path()), ignored);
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
      draw(job);
    }
  }
}

}  // namespace lodestone::detail
