#pragma once

#include <functional>
#include <memory>
#include <span>

#include "io/file_job.hpp"
#include "lodestone/communicator.hpp"

namespace lodestone::detail {

/// Copies a piece of the solver's data into staging memory.
using PieceFiller = std::function<void(const Piece&, std::span<double>)>;

/// Takes files off the solver's hands. Its staging memory holds at least one piece.
class Writer {
 public:
  Writer() = default;
  virtual ~Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Collective. Returns once every piece is copied, waiting for room if the staging memory is
  /// full.
  virtual void write(const FileJob& job, const PieceFiller& fill) = 0;
  /// Collective. Returns once every file is whole.
  virtual void flush() {}
  /// Throws if an earlier file has failed on this rank.
  virtual void poll() {}
};

std::unique_ptr<Writer> make_direct_writer(Communicator ranks, std::span<double> staging);

/// With several ranks, MPI must allow calls from several threads.
std::unique_ptr<Writer> make_background_writer(const Communicator& ranks,
                                               std::span<double> staging);

/// Consecutive ranks form groups, and the last rank of each group writes for the others.
class IoGroups {
 public:
  /// Collective.
  IoGroups(const Communicator& world, int io_ranks);

  bool is_server() const { return server_; }
  /// The ranks with the same role as this one.
  const Communicator& peers() const { return peers_; }

  std::unique_ptr<Writer> make_client(std::span<double> staging) const;
  /// Writes the clients' files until their writers are destroyed.
  void serve() const;

 private:
  Communicator group_;
  bool server_;
  Communicator peers_;
};

}  // namespace lodestone::detail
