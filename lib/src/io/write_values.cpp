#include "io/write_values.hpp"

#include <sys/resource.h>

#include "io/chunks.hpp"
#include "io/hdf5.hpp"
#include "io/quantize.hpp"

namespace lodestone::detail {
namespace {

using h5::check;
using h5::Handle;

template <class T>
void write_box(hid_t dataset, const Range& box, hid_t transfer, hid_t type, const T* values) {
  const Handle memory = h5::space_of(box.empty() ? Index{1, 1, 1} : box.extent());
  if (box.empty()) {
    check(H5Sselect_none(memory));
  }
  check(H5Dwrite(dataset, type, memory, h5::select(dataset, box), transfer, values));
}

/// Converts to 32 bits itself: a conversion inside HDF5 would break a collective write.
void write_piece(const FileJob& job, hid_t dataset, const Range& box, hid_t transfer,
                 std::span<const double> values) {
  if (job.single_precision) {
    const std::vector<float> narrow(values.begin(), values.end());
    write_box(dataset, box, transfer, H5T_NATIVE_FLOAT, narrow.data());
  } else {
    write_box(dataset, box, transfer, H5T_NATIVE_DOUBLE, values.data());
  }
}

/// Writes this rank's pieces of one dataset. Ranks that write `together` make equally many calls.
void write_field(const FileJob& job, std::size_t field, hid_t dataset, hid_t transfer,
                 const Communicator& together, const PieceSource& source) {
  const auto own = std::ranges::equal_range(job.pieces, field, {}, &Piece::dataset);
  const auto first = static_cast<std::size_t>(own.begin() - job.pieces.begin());
  const auto calls =
      static_cast<std::size_t>(together.reduce(static_cast<double>(own.size()), Reduction::max));
  for (std::size_t n = first; n < first + own.size(); ++n) {
    source(n, [&](std::span<double> values) {
      if (together.size() == 1 && fills_chunks(job, job.pieces[n].box)) {
        write_chunks(job, dataset, job.datasets[field].error, job.pieces[n].box, values);
        return;
      }
      quantize(values, job.datasets[field].error);
      write_piece(job, dataset, job.pieces[n].box, transfer, values);
    });
  }
  for (std::size_t call = own.size(); call < calls; ++call) {
    const double unused = 0;
    write_piece(job, dataset, Range{}, transfer, std::span(&unused, 1));
  }
}

void write_fields(const FileJob& job, const std::filesystem::path& path, hid_t access,
                  hid_t transfer, const Communicator& together, const PieceSource& source) {
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
  for (std::size_t field = 0; field < job.datasets.size(); ++field) {
    Handle dataset(H5Dopen2(file, job.datasets[field].name.c_str(), H5P_DEFAULT));
    try {
      write_field(job, field, dataset, transfer, together, source);
      dataset.close();
    } catch (...) {
      if (together.size() > 1) {  // closing is collective, and the others will not join in
        dataset.release();
        file.release();
      }
      throw;
    }
  }
  file.close();
}

void write_in_turn(const FileJob& job, const std::filesystem::path& path,
                   const Communicator& writers, const PieceSource& source) {
  if (writers.rank() > 0) {
    MPI_Recv(nullptr, 0, MPI_BYTE, writers.rank() - 1, 0, writers.handle(), MPI_STATUS_IGNORE);
  }
  if (!job.pieces.empty()) {
    write_fields(job, path, H5P_DEFAULT, H5P_DEFAULT, Communicator(), source);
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
                   const Communicator& writers, const PieceSource& source) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_mpio(access, writers.handle(), MPI_INFO_NULL));
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
  // MPI-IO would read the text before a colon in a relative path as the name of a file system.
  write_fields(job, std::filesystem::absolute(path), access, transfer, writers, source);
}

#endif

}  // namespace

void write_values(const FileJob& job, const std::filesystem::path& path,
                  const Communicator& writers, const PieceSource& source) {
#ifdef H5_HAVE_PARALLEL
  if (writers.size() > 1 && writers.reduce(surely_fits(job, path) ? 1 : 0, Reduction::min) == 1) {
    write_at_once(job, path, writers, source);
    return;
  }
#endif
  write_in_turn(job, path, writers, source);
}

}  // namespace lodestone::detail
