#include "io/write_values.hpp"

#include <sys/resource.h>

#include "io/chunks.hpp"
#include "io/hdf5.hpp"
#include "io/quantize.hpp"

namespace lodestone::detail {
namespace {

using h5::check;
using h5::Handle;

/// Writes this rank's pieces of a file. Ranks that write `together` make equally many calls.
class PieceWriter {
 public:
  /// With `checksums`, that of each piece is added to them.
  PieceWriter(const FileJob& job, hid_t transfer, Communicator together, Checksums* checksums)
      : job_(&job), transfer_(transfer), together_(std::move(together)), checksums_(checksums) {}

  void write_all(const std::filesystem::path& path, hid_t access, const PieceSource& source) const {
    Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
    for (std::size_t field = 0; field < job_->datasets.size(); ++field) {
      Handle dataset(H5Dopen2(file, job_->datasets[field].name.c_str(), H5P_DEFAULT));
      try {
        write_field(field, dataset, source);
        dataset.close();
      } catch (...) {
        if (together_.size() > 1) {  // closing is collective, and the others will not join in
          dataset.release();
          file.release();
        }
        throw;
      }
    }
    file.close();
  }

 private:
  void write_field(std::size_t field, hid_t dataset, const PieceSource& source) const {
    const auto own = std::ranges::equal_range(job_->pieces, field, {}, &Piece::dataset);
    const auto first = static_cast<std::size_t>(own.begin() - job_->pieces.begin());
    const auto calls =
        static_cast<std::size_t>(together_.reduce(static_cast<double>(own.size()), Reduction::max));
    const Dataset& info = job_->datasets[field];
    for (std::size_t n = first; n < first + own.size(); ++n) {
      const Range& box = job_->pieces[n].box;
      source(n, [&](std::span<double> values) {
        if (checksums_ == nullptr && fills_chunks(*job_, info, box)) {
          write_chunks(*job_, info, dataset, box, values);
          return;
        }
        quantize(values, info.error);
        write_piece(dataset, box, values);
      });
    }
    for (std::size_t call = own.size(); call < calls; ++call) {
      const double unused = 0;
      write_piece(dataset, Range{}, std::span(&unused, 1));
    }
  }

  /// Converts to 32 bits itself: a conversion inside HDF5 would break a collective write.
  void write_piece(hid_t dataset, const Range& box, std::span<const double> values) const {
    if (job_->single_precision) {
      write_box<float>(dataset, box, H5T_NATIVE_FLOAT,
                       std::vector<float>(values.begin(), values.end()));
    } else {
      write_box(dataset, box, H5T_NATIVE_DOUBLE, values);
    }
  }

  template <class Real>
  void write_box(hid_t dataset, const Range& box, hid_t type, std::span<const Real> values) const {
    const Handle memory = h5::space_of(box.empty() ? Index{1, 1, 1} : box.extent());
    if (box.empty()) {
      check(H5Sselect_none(memory));
    } else if (checksums_ != nullptr) {
      checksums_->push_back(checksum_of(values));
    }
    check(H5Dwrite(dataset, type, memory, h5::select(dataset, box), transfer_, values.data()));
  }

  const FileJob* job_;
  hid_t transfer_;
  Communicator together_;
  Checksums* checksums_;
};

void write_in_turn(const FileJob& job, const std::filesystem::path& path,
                   const Communicator& writers, const PieceSource& source, Checksums* checksums) {
  if (writers.rank() > 0) {
    MPI_Recv(nullptr, 0, MPI_BYTE, writers.rank() - 1, 0, writers.handle(), MPI_STATUS_IGNORE);
  }
  if (!job.pieces.empty()) {
    PieceWriter(job, H5P_DEFAULT, Communicator(), checksums)
        .write_all(path, h5::file_access(), source);
  }
  if (writers.rank() + 1 < writers.size()) {
    MPI_Send(nullptr, 0, MPI_BYTE, writers.rank() + 1, 0, writers.handle());
  }
}

#ifdef H5_HAVE_PARALLEL

/// MPI-IO may lose or hang on a failed write, so a file that may not fit is written in turn, where
/// errors are reliable.
bool surely_fits(const FileJob& job, const std::filesystem::path& path) {
  double bytes = 1 << 20;
  for (const Dataset& field : job.datasets) {
    bytes += 1.1 * sizeof(double) * static_cast<double>(Range{{}, field.shape}.size());
  }
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  return bytes < static_cast<double>(std::min<std::uintmax_t>(
                     file_size.rlim_cur, std::filesystem::space(path).available));
}

void write_at_once(const FileJob& job, const std::filesystem::path& path,
                   const Communicator& writers, const PieceSource& source, Checksums& checksums) {
  const Handle access = h5::file_access();
  check(H5Pset_fapl_mpio(access, writers.handle(), MPI_INFO_NULL));
  // A rank that failed to write metadata by itself would leave the others waiting inside HDF5.
  check(H5Pset_coll_metadata_write(access, true));
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
  // MPI-IO would read the text before a colon in a relative path as the name of a file system.
  PieceWriter(job, transfer, writers, &checksums)
      .write_all(std::filesystem::absolute(path), access, source);
}

#endif

}  // namespace

std::optional<Checksums> write_values(const FileJob& job, const std::filesystem::path& path,
                                      const Communicator& writers, const PieceSource& source) {
  Checksums checksums;
#ifdef H5_HAVE_PARALLEL
  if (writers.size() > 1 && writers.reduce(surely_fits(job, path) ? 1 : 0, Reduction::min) == 1) {
    write_at_once(job, path, writers, source, checksums);
    return checksums;
  }
#endif
  const bool checked = job.kind == FileKind::checkpoint;
  write_in_turn(job, path, writers, source, checked ? &checksums : nullptr);
  return checked ? std::optional(checksums) : std::nullopt;
}

}  // namespace lodestone::detail
