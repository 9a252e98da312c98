#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace lodestone {

enum class Reduction : std::uint8_t { sum, min, max };

/// A private duplicate of an MPI communicator. With one rank it makes no MPI calls, so it also
/// serves programs that never initialise MPI.
class Communicator {
 public:
  /// A single process.
  Communicator() = default;
  /// Collective over `parent`. A single process if MPI is not initialised.
  explicit Communicator(MPI_Comm parent);

  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm handle() const { return handle_ ? *handle_ : MPI_COMM_SELF; }

  /// The ranks that give the same `group`.
  Communicator split(int group) const;
  /// The ranks that share this rank's memory.
  Communicator node() const;

  void barrier() const;
  void reduce(std::span<double> values, Reduction how) const;
  double reduce(double value, Reduction how) const;
  std::string broadcast(std::string text, int root = 0) const;
  /// The text of the lowest rank whose text is not empty; empty if there is none.
  std::string first_nonempty(const std::string& text) const;

 private:
  static Communicator adopt(MPI_Comm owned);

  std::shared_ptr<const MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace lodestone
